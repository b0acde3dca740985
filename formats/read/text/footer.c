#include "formats/read/text/footer.h"

#include "formats/read/text/cursor.h"
#include "formats/read/text/value.h"

// Moves to the line before. False at the text's first line, which is a row, or past the limit.
static bool step_back(Cursor *line, Bytes text) {
    const char *feed =
        line->at > text.data ? memrchr(text.data, '\n', (size_t)(line->at - 1 - text.data)) : NULL;
    if (!feed || bytes_end(text) - feed > FOOTER_LIMIT)
        return false;
    line->end = line->at;
    line->at = feed + 1;
    return true;
}

// An odd number of quotes makes a line part of a longer record.
static bool is_whole_record(Cursor line) {
    size_t quotes = 0;
    for (const char *at = line.at; at < line.end; at++)
        quotes += *at == '"';
    return quotes % 2 == 0;
}

// Text that stands alone, or that its commas split into cells which fit no row.
static bool is_note(Cursor line, size_t width) {
    if (!is_whole_record(line))
        return false;
    line.in_record = true;
    if (value_of(cursor_take(&line).text).kind != VALUE_TEXT)
        return false;
    size_t filled_width = 1;
    bool has_number = false;
    for (size_t cells = 2; line.in_record; cells++) {
        const Bytes text = cursor_take(&line).text;
        filled_width = text.size > 0 ? cells : filled_width;
        has_number |= value_is_number(value_of(text));
    }
    return filled_width > width || (filled_width < width && !has_number);
}

static bool is_totals(Cursor line) {
    if (!is_whole_record(line))
        return false;
    const Bytes label = cursor_take(&line).text;
    return word_is(label, "grand total") || word_is(label, "total general") ||
           word_is(label, "total général") ||
           word_is_among(label, "total totals total: sum totale totaal totalt summe gesamt "
                                "gesamtergebnis insgesamt somme suma Итого Всего 合計 合计 总计");
}

Footer footer_find(Bytes text, char separator, size_t width) {
    const char *end = bytes_end(text), *notes = NULL, *highest_note = NULL;
    Footer footer = {.start = end};
    // Only an empty line above it tells a note from a damaged row.
    for (Cursor line = table_cursor((Bytes){end, 0}, separator); step_back(&line, text);) {
        if (cursor_at_empty_line(line)) {
            notes = highest_note;
            footer.start = notes ? line.at : end;
        } else if (cursor_comment_mark(line) == 0) {
            if (!is_note(line, width))
                break;
            highest_note = line.at;
        }
    }
    // A row of totals would be drawn as one more circle, far from the others.
    Cursor last = table_cursor((Bytes){footer.start, 0}, separator);
    while (step_back(&last, text) && cursor_at_empty_line(last))
        continue;
    footer.has_totals = is_totals(last);
    footer.start = footer.has_totals ? last.at : footer.start;
    footer.has_notes = notes != NULL;
    for (const char *at = footer.start; notes && at < notes; at++)
        footer.lines_before_notes += *at == '\n';
    return footer;
}
