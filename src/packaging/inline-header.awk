# Prints a header with its "quoted" includes written out in place, each file once. A path is relative to the
# file that includes it.

function normalized(path) {
    while (sub(/\/\.\//, "/", path) || sub(/[^\/.][^\/]*\/\.\.\//, "", path))
        ;
    return path
}

function write_out(path,    directory, line, quoted, status) {
    if (seen[normalized(path)]++)
        return
    directory = path
    sub(/[^\/]*$/, "", directory)
    while ((status = (getline line < path)) > 0) {
        if (line ~ /^#include "/ && split(line, quoted, "\""))
            write_out(directory quoted[2])
        else
            print line
    }
    if (status < 0) {
        print "cannot read " path > "/dev/stderr"
        exit 1
    }
    close(path)
}

BEGIN { write_out(ARGV[1]) }
