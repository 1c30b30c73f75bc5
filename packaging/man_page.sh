#!/bin/sh
# man_page.sh PROGRAM TEMPLATE: prints the template, with each command's --help as roff after the heading COMMANDS.
set -eu
program=$1 template=$2

sed '/^\.SH COMMANDS$/q' "$template"
usage=$("$program" --help)
for command in $(echo "$usage" | awk '/^  [a-z]/ { print $1 }'); do
    help=$("$program" "$command" --help)
    printf '%s\n' "$help" | sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e 's/ \[OPTION[^]]*]//' | awk -F '  +' '
        NR == 2 { print ".SS \"" $2 "\"" }
        /^Help Options/ { is_past_summary = 1 }
        NR > 2 && NF && !is_past_summary { print "\\&" $0 }
        /^  \\-/ && $2 !~ /\\-help$/ { sub(/=/, " \\fI", $2); print ".TP\n\\fB" $2 "\\fR\n\\&" $3 "." }'
done
sed '1,/^\.SH COMMANDS$/d' "$template"
