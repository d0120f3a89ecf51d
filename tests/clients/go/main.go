// Creates a table, puts, gets and scans with gohbase. The argument is ZooKeeper's address.
package main

import (
	"context"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"github.com/tsuna/gohbase"
	"github.com/tsuna/gohbase/filter"
	"github.com/tsuna/gohbase/hrpc"
)

const table = "fruit"

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func expect(what, got, want string) {
	if got != want {
		log.Fatalf("%s: got %q, want %q", what, got, want)
	}
}

func values(scanner hrpc.Scanner) string {
	var all []string
	for {
		result, err := scanner.Next()
		if err == io.EOF {
			return strings.Join(all, " ")
		}
		check(err)
		all = append(all, string(result.Cells[0].Value))
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	admin := gohbase.NewAdminClient(os.Args[1])
	check(admin.CreateTable(hrpc.NewCreateTable(ctx, []byte(table), map[string]map[string]string{"f": nil},
		hrpc.SplitKeys([][]byte{[]byte("c")}))))

	client := gohbase.NewClient(os.Args[1])
	defer client.Close()
	for _, row := range []string{"date", "apple", "cherry", "banana"} {
		cells := map[string]map[string][]byte{"f": {"q": []byte(strings.ToUpper(row))}}
		must(client.Put(must(hrpc.NewPutStr(ctx, table, row, cells))))
	}
	expect("get", string(must(client.Get(must(hrpc.NewGetStr(ctx, table, "cherry")))).Cells[0].Value), "CHERRY")
	expect("scan", values(client.Scan(must(hrpc.NewScanStr(ctx, table, hrpc.NumberOfRows(1))))),
		"APPLE BANANA CHERRY DATE")
	expect("filtered scan", values(client.Scan(must(hrpc.NewScanStr(ctx, table,
		hrpc.Filters(filter.NewPrefixFilter([]byte("d"))))))), "DATE")

	check(admin.DisableTable(hrpc.NewDisableTable(ctx, []byte(table))))
	check(admin.DeleteTable(hrpc.NewDeleteTable(ctx, []byte(table))))
}
