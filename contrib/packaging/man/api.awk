# Turns the public `header` of a `library` into roff: its first comment is the description, and each
# paragraph after that is declarations with the comment above them. With names_only, it lists the
# functions.

# Plain text as a line of roff. What stands in `backquotes` becomes bold.
function roff(text,    parts, count, i) {
    gsub(/\\/, "\\\\e", text)
    gsub(/-/, "\\\\-", text)
    gsub(/'/, "\\\\(aq", text)

    count = split(text, parts, "`")
    text = parts[1]
    for (i = 2; i <= count; i++)
        text = text (i % 2 ? "\\fR" : "\\fB") parts[i]
    return (text ~ /^[.]/ ? "\\&" : "") text
}

function trim(text) {
    sub(/^ +/, "", text)
    sub(/ +$/, "", text)
    return text
}

function example(code) {
    return ".EX\n" code ".EE\n"
}

function is_function(code) {
    return code ~ /^(IOTREE_[A-Z_]*API|static inline) /
}

function add_function_line(line) {
    if (is_function(line) && match(line, /iotree_[a-z_]+[(]/))
        names[++name_count] = substr(line, RSTART, RLENGTH - 1)

    sub(/^(IOTREE_[A-Z_]*API|static inline) /, "", line)
    sub(/ *__attribute__.*/, ";", line)
    if (signatures != "" && signatures !~ /;\\fR$/)
        sub(/\\fR$/, "", signatures)
    else
        signatures = signatures (signatures == "" ? ".TP" : "\n.TQ") "\n\\fB"
    signatures = signatures (line ~ /^ / ? " " : "") roff(trim(line)) "\\fR"
}

# A remark beside a member moves to the line above it, for the page is narrower than the header.
function add_type_line(line,    at) {
    if ((at = index(line, "/*")) > 0)
        code = code "    " roff(substr(line, at)) "\n"
    line = at ? substr(line, 1, at - 1) : line
    sub(/ +$/, "", line)
    code = code roff(line) "\n"
}

function add_comment_line(line) {
    sub(/^(\/| )[*]\/? ?/, "", line)
    sub(/ *[*]\/$/, "", line)
    if (line ~ /^    /)
        code = code roff(substr(line, 5)) "\n"
    else if (line != "" && code != "")
        comment = comment ".PP\n" example(code) ".PP\n"

    if (line ~ /^[^ ]/) {
        comment = comment roff(line) "\n"
        code = ""
    }
}

function end_paragraph() {
    if (description == "")
        description = comment
    else if (signatures != "")
        functions = functions signatures "\n" comment
    else if (code != "")
        types = types (types == "" ? "" : ".PP\n") comment (comment == "" ? "" : ".PP\n") \
                example(code)
    comment = code = signatures = ""
}

NR == 1 {
    summary = $0
    sub(/^[^:]*: /, "", summary)
    sub(/[.].*/, "", summary)
    $0 = "/* " toupper(substr(summary, 1, 1)) substr($0, index($0, ": ") + 3)
}

/^$/ { end_paragraph(); next }
/^(\/| )[*]/ { add_comment_line($0); next }
/^#define IOTREE_(ROOT|ALL_RANKS)/ { add_type_line($0) }
/^(#|extern "C"|}$)/ { next }
is_function($0) || signatures != "" { add_function_line($0); next }
{ add_type_line($0) }

END {
    for (i = 1; i <= name_count; i++)
        list = list (names_only ? "" : ", ") names[i] (names_only ? "\n" : "")

    if (names_only) {
        printf "%s", list
        exit
    }
    print ".SH NAME\n" roff(library) list " \\- " roff(summary)
    print ".SH SYNOPSIS\n.B #include <iotree/" header ">\n.PP"
    print roff("Link with `-l" library "`.")
    printf ".SH DESCRIPTION\n%s.SH FUNCTIONS\n%s.SH TYPES\n%s", description, functions, types
}
