# Reads roomtone.h, and writes a C program that calls every function with NULL for each pointer.
BEGIN { RS = ";"; print "#include \"check.h\"\nint main(void) {" }
{ gsub(/\/\/[^\n]*/, ""); gsub(/\n/, " ") }
match($0, /(roomtone_status|void) roomtone_[a-z_]+\(.*\)/) {
    count = split(substr($0, RSTART, RLENGTH - 1), parts, /[(,] */)
    split(parts[1], head, " ")
    call = head[2] "("
    for (n = 2; n <= count; n++) {
        split(parts[n], words, " ")
        call = call (n > 2 ? ", " : "") (parts[n] ~ /\*/ ? "NULL" : "(" words[1] "){0}")
    }
    print head[1] == "void" ? call ");" : "REFUSED(" call "), NULL, \"is NULL\");"
    calls++
}
END { print "EXPECT(" calls " > 100);\nputs(\"" calls " functions took NULL\");\n}" }
