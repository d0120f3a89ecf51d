from conftest import check_layout
from playwright.sync_api import expect

expect.set_options(timeout=30000)


def test_the_page_follows_a_put_a_flush_a_compaction_and_a_split(shell, visit):
    server = shell("-Dscanlab.servers=2")
    page = visit(server.url)
    expect(page.locator("#tables")).to_contain_text("There is no table yet")
    server.type("create 'people', 'info'")
    expect(page.locator(".holder")).to_have_text(["Memstoreempty"])
    check_layout(page, "live-empty")
    server.type("put 'people', 'ada', 'info:city', 'London'", "put 'people', 'max', 'info:city', 'Kiel'")
    expect(page.locator(".in-memory li")).to_have_text(["ada: city = London", "max: city = Kiel"])
    server.type("flush 'people'")
    expect(page.locator(".holder")).to_contain_text(["empty", "2 cells in 1 data block"])
    server.type("put 'people', 'zoe', 'info:city', 'Oslo'", "flush 'people'")
    expect(page.locator(".on-disk > b")).to_contain_text(["File 2: ", "File 1: "])
    server.type("major_compact 'people'")
    expect(page.locator(".on-disk")).to_have_count(1)
    expect(page.locator(".on-disk")).to_contain_text("rows ada to zoe")
    server.type("snapshot 'people', 's'", "clone_snapshot 's', 'twin'", "split 'people', 'm'")
    expect(page.locator(".on-disk > b")).to_have_text(
        ["File 1: bottom half", "File 1: top half", "File 1: link"]
    )
    server.type("deleteall 'people', 'ada'", "put 'people', 'bob', 'info:city', 'Rome'")
    server.type("scan 'people', {LIMIT => 2}", "get 'twin', 'max'")
    expect(page.locator("#servers li")).to_contain_text(["people: ", "twin: 2 blocks"])
    expect(page.locator(".region h4")).to_contain_text(
        ["rows before mon server 0", "from m", "all rowson server 1"]
    )
    check_layout(page, "live")


def test_keys_and_values_stay_text(served, visit):
    server = served()
    attack = "</script><img src=x onerror=alert(1)>"
    server.step("create", table="t", families=[{"NAME": "<b>f"}], splits=[attack])
    for row in (attack, "\\x00\\xFF\"'&amp;", "w" * 30000):
        server.step("put", table="t", row=row, cells=[[f"<b>f:{attack}", 1, row]])
        server.step("get", table="t", rows=[row], **{"as": attack})
    server.step("open", table="t", scanner="s", id=attack, start=attack, caching=1)
    server.step("next", scanner="s", n=1)
    page = visit(server.url)
    for part in ("#tables", "#scans", "#reads"):
        expect(page.locator(part)).to_contain_text(attack)
    expect(page.locator("#tables")).to_contain_text("\\x00\\xFF\"'&amp;")
    expect(page.locator(".family > small").first).to_have_text("family <b>f")
    check_layout(page, "live-keys")
    page.goto(server.url + "#table=<img src=x>")
    expect(page.locator("#tables")).to_contain_text("There is no table <img src=x>.")


def test_a_running_scan_shows_its_client_and_a_recent_read_opens(served, visit):
    server = served("-Dhfile.block.cache.memory.size=100000")
    for table, rows in (("hot", 100), ("orders", 2000)):
        server.fill(table, rows)
        server.step("flush", table=table)
    page = visit(server.url)
    server.step("open", table="orders", scanner="s", id="export-1", caching=300, read_type="PREAD")
    server.step("next", scanner="s", n=1, **{"as": "hive@10.0.0.7:4000"})
    server.step("get", table="hot", rows=["r00000007"])
    expect(page.locator("#scans")).to_contain_text("“export-1” · client hive@10.0.0.7:4000 · 300 rows so far")
    expect(page.locator("#scans .warning")).to_contain_text("setCacheBlocks(false)")
    expect(page.locator("#reads a")).to_have_text(["Get row r00000007 of hot", "Scan orders"])
    check_layout(page, "live-scan")
    page.locator("#reads a").first.focus()
    server.step("close", scanner="s")
    expect(page.locator("#scans")).to_contain_text("None.")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Get row r00000007 of hot")


def test_thousands_of_regions_come_a_page_at_a_time(served, visit):
    server = served()
    server.fill("t", 1, splits=[f"s{i:04}" for i in range(2999)])
    page = visit(server.url)
    page.get_by_role("link", name="See all 3,000 regions").click()
    expect(page.locator(".region")).to_have_count(40)
    page.get_by_role("link", name="Last").click()
    expect(page.locator(".region h4").last).to_contain_text("Region 3,000: rows from s2998")


def test_the_page_says_when_its_server_has_gone_and_follows_the_next(served, visit):
    server = served()
    server.fill("old", 3)
    page = visit(server.url)
    expect(page.locator("#tables h3")).to_have_text("Table old")
    expect(page.locator("#gone")).to_be_hidden()
    server.stop()
    expect(page.locator("#gone")).to_be_visible()
    expect(page.locator("#tables h3")).to_have_text("Table old")
    check_layout(page, "live-gone")
    served(http_port=server.port).fill("new", 3)
    expect(page.locator("#tables h3")).to_have_text("Table new")
    expect(page.locator("#gone")).to_be_hidden()
    visit.complaints[:] = [text for text in visit.complaints if "Failed to load resource" not in text]
