# Prints a student's answers.md with the questions that are new, each at the end of its chapter. No line is changed.
#   awk -f new_questions.awk part=old OLD_QUESTIONS part=new NEW_QUESTIONS part=own ANSWERS ANSWERS
function key(line) { line = tolower(line); sub(/^[#* \t]*[0-9]+[.)]/, "", line); gsub(/[^a-z0-9]/, "", line); return line }
function add(chapter,    i, text) {
    for (i = 1; i <= count; i++) {
        if (chapter_of[i] == chapter && !(question[i] in known) && !(i in added)) { text = text block[i]; added[i] }
    }
    return text
}
function put(text) {
    if (text == "") return
    text = (last ~ /^\r?$/ ? "" : "\n") text
    if (crlf) gsub(/\n/, "\r\n", text)
    printf "%s", text
    last = text ~ /\n\r?\n$/ ? "" : "text"
}

FNR == 1 { chapter = ""; in_question = 0; if (part == "own") pass++ }
part == "old" || pass == 1 { known[key($0)]; if (/\r$/ && pass) crlf = 1; next }
/^## / {
    if (pass) put(add(chapter))
    chapter = key($0); in_question = 0
    if (!pass) { heading[++chapters] = $0; order[chapters] = chapter }
}
pass { print; last = $0; next }
/^[0-9]+\. / { count++; in_question = 1; chapter_of[count] = chapter; question[count] = key($0) }
in_question { block[count] = block[count] $0 "\n" }
END {
    put(add(chapter))
    for (c = 1; c <= chapters; c++) if ((text = add(order[c])) != "") put(heading[c] "\n\n" text)
}
