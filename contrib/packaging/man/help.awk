# Turns a --help, or the table of `iotree config --markdown`, into roff. In a --help, a line that is
# indented by two starts an item, whose term ends at the next two spaces.

function item(term, text) {
    print ".TP\n\\fB" roff(term) "\\fR"
    if (text != "")
        print roff(text)
}

is_top && NR == 1 { usage = $0; next }

is_top && NR == 2 {
    sub(/[.]$/, "")
    print ".SH NAME\niotree \\- " roff(tolower(substr($0, 1, 1)) substr($0, 2))
    print ".SH SYNOPSIS\n\\fB" roff(substr(usage, length("Usage: ") + 1)) "\\fR\n.SH COMMANDS"
    next
}

/^Usage: / { print "\\fB" roff(substr($0, length("Usage: ") + 1)) "\\fR"; is_apart = 1; next }

# These are listed once, under `run`.
/^Settings, as / { sub(/:$/, "."); print ".PP\n" roff($0); is_skipping = 1 }
is_skipping { next }

/^[|] `/ {
    split($0, cells, "|")
    gsub(/`/, "", cells[2])
    item(trim(cells[2]), trim(cells[5]) (cells[4] ~ /`/ ? " (default: " trim(cells[4]) ")" : ""))
}
/^[|]/ { next }

/^$/ { is_apart = 1; next }

/^  [^ ]/ {
    line = trim($0)
    gap = index(line "  ", "  ")
    item(substr(line, 1, gap - 1), trim(substr(line, gap)))
    is_apart = 0
    next
}

{
    print (is_apart ? ".PP\n" : "") roff(trim($0))
    is_apart = 0
}
