#!/bin/sh
# The manual page and the program's help name the same commands, and for each command the same options.
set -eu
page=${srcdir:-.}/docs/reference/scanlab.1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Prints "$1 OPTION" for each option in its input.
options_of() {
    tr -cs 'A-Za-z0-9._-' '\n' | sed -n -E "s/^(--?[A-Za-z][A-Za-z0-9.-]*[a-z]|-[a-z])\.?\$/$1 \1/p"
}

# Of a section, the headings and each paragraph's tag, without their markup.
tags_under() {
    sed -e 's/\\f[BIR]//g' -e 's/\\-/-/g' -e 's/"//g' -e 's/-D key/-Dkey/' "$page" |
        awk -v wanted="$1" '/^\.S[HS] / { inside = $2 == wanted } inside && (tag || /^\.SS/); { tag = /^\.TP/ }'
}

# A help's "for scanlab ..." is about another command.
{
    ./scanlab --help | options_of scanlab
    for command in $(./scanlab --help | awk '/^  [a-z]/ { print $1 }'); do
        echo "$command"
        ./scanlab "$command" --help | sed 's/for scanlab .*//' | options_of "$command"
    done
} | sort -u >"$work/help"

{
    tags_under OPTIONS | options_of scanlab
    sed -n -e 's/\\-/-/g' -e 's/^\.SS "\([a-z-]*\).*/\1/p' "$page" | while read -r command; do
        echo "$command"
        tags_under "$command" | options_of "$command"
    done
} | sort -u >"$work/page"

grep -qx 'replay --check' "$work/help"
(cd "$work" && diff -u help page)

if command -v groff >/dev/null && groff -man -ww -z -Tutf8 "$page" 2>&1 | grep .; then
    exit 1
fi
