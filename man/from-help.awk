# Fills a manual page's template from the program's own --help, so that the two cannot differ.
#   awk -v program=COMMAND -v version=VERSION -f from-help.awk PAGE.in
# @HELP@ becomes the synopsis, description, options and examples, and then each command's help.

function escape(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    return "\\&" text
}

function end_example() {
    if (in_example)
        print ".EE"
    in_example = 0
}

# A row of a table is a term, two spaces or more, and its meaning, which may run on below.
function print_row(line, section,    gap) {
    sub(/^  /, "", line)
    gap = index(line, "  ")
    if (gap > 1) {
        if (section == "Commands")
            commands[++command_count] = substr(line, 1, gap - 1)
        print ".TP\n\\fB" escape(substr(line, 1, gap - 1)) "\\fR"
        line = substr(line, gap)
    }
    sub(/^ +/, "", line)
    print escape(line)
}

function print_help(command,    run, line, section, count) {
    run = program " " command " --help"
    while ((run | getline line) > 0) {
        count++
        if (sub(/^[Uu]sage: /, "", line)) {
            print (command ? ".SH \"NPUCTL " toupper(command) "\"" : ".SH SYNOPSIS")
            print "\\fB" escape(line) "\\fR"
            print (command ? ".PP" : ".SH DESCRIPTION")
        } else if (line ~ /^[A-Z][a-z]+:$/) {
            section = substr(line, 1, length(line) - 1)
            print (command ? ".SS " section : ".SH " toupper(section))
            if (section ~ /^Example/) {
                print ".EX"
                in_example = 1
            }
        } else if (line == "") {
            end_example()
            paragraph_due = 1
            continue
        } else if (in_example) {
            print escape(substr(line, 3))
        } else if (line ~ /^  /) {
            print_row(line, section)
        } else {
            print (paragraph_due && count > 3 ? ".PP\n" : "") escape(line)
        }
        paragraph_due = 0
    }
    end_example()
    if (close(run) != 0 || !count) {
        print "from-help.awk: " run " failed" >"/dev/stderr"
        exit 1
    }
}

$0 == "@HELP@" {
    print_help("")
    for (i = 1; i <= command_count; i++)
        print_help(commands[i])
    next
}

{
    gsub(/@VERSION@/, version)
    print
}
