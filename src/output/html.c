/* A document as one page of HTML, with its chart as SVG. */
#include "base/text.h"
#include "output/document.h"

/* The chart's box, and within it the plot. */
enum {
    CHART_WIDTH = 400,
    CHART_HEIGHT = 170,
    PLOT_LEFT = 66,
    PLOT_TOP = 10,
    PLOT_WIDTH = 316,
    PLOT_HEIGHT = 138,
    LABEL_GAP = 6,
    LABEL_HEIGHT = 10,
};

/* No paper size is named, so that the printer's own is used. */
static const char style[] =
    "@page{margin:16mm 18mm}"
    "body{font:9.5pt/1.35 system-ui,'Segoe UI',Helvetica,Arial,sans-serif;color:#1d2733;"
    "background:#fff;max-width:174mm;margin:12mm auto;padding:0 4mm}"
    "@media print{body{margin:0;padding:0;max-width:none}}"
    "header{border-bottom:2px solid #1f5f8b;padding-bottom:3mm}"
    "h1{font-size:19pt;line-height:1.2;margin:0;overflow-wrap:anywhere}"
    "header p{margin:1mm 0 0;color:#586575}"
    "header .period{font-size:13pt;color:#1f5f8b}"
    "h2{font-size:11pt;margin:6mm 0 1mm;break-after:avoid}"
    "table{width:100%;border-collapse:collapse;font-variant-numeric:tabular-nums}"
    "tr{break-inside:avoid}"
    "th,td{padding:.8mm 0 .8mm 4mm;text-align:left;vertical-align:top;"
    "border-bottom:1px solid #dfe4ea;overflow-wrap:break-word}"
    "th:first-child,td:first-child{padding-left:0}"
    "th{font-size:8.5pt;font-weight:600;color:#586575;border-color:#9aa6b4}"
    ".figure{text-align:right;white-space:nowrap}"
    ".strong td{font-weight:700;border-top:1.5px solid #1d2733;border-bottom:0}"
    ".faint,small,footer{color:#586575}"
    "small{display:block;font-size:8.5pt}"
    ".summary{float:left;width:38%}.chart{float:right;width:58%}"
    "section,footer{clear:both}section:after{content:'';display:block;clear:both}"
    "svg{width:100%}"
    "footer{margin-top:8mm;font-size:8.5pt}footer p{margin:0 0 1mm}";

static void add_text(struct buffer *html, const char *text)
{
    struct buffer safe = {0};
    text_add_safe_utf8(&safe, text);
    for (const char *next = buffer_text(&safe); *next; next++) {
        if (*next == '&' || *next == '<' || *next == '>' || *next == '"' || *next == '\'')
            buffer_format(html, "&#%d;", *next);
        else
            buffer_add_char(html, *next);
    }
    buffer_free(&safe);
}

static void add_element(struct buffer *html, const char *start, const char *text, const char *end)
{
    buffer_add_text(html, start);
    add_text(html, text);
    buffer_add_text(html, end);
}

static void add_row(struct buffer *html, const struct document_table *table,
                    const struct document_row *row, const char *cell)
{
    static const char *const starts[] = {[DOCUMENT_PLAIN] = "<tr>",
                                         [DOCUMENT_STRONG] = "<tr class=\"strong\">",
                                         [DOCUMENT_FAINT] = "<tr class=\"faint\">"};
    buffer_add_text(html, starts[row->style]);
    for (size_t i = 0; i < PAGE_MAX_CELLS && row->cells.texts[i]; i++) {
        buffer_format(html, "<%s%s>", cell, i < table->left_cells ? "" : " class=\"figure\"");
        add_text(html, row->cells.texts[i]);
        if (i + 1 == table->left_cells && row->remark && *row->remark)
            add_element(html, "<small>", row->remark, "</small>");
        buffer_format(html, "</%s>", cell);
    }
    buffer_add_text(html, "</tr>\n");
}

static void add_table(struct buffer *html, const struct document_table *table)
{
    if (table->heading)
        add_element(html, "<h2>", table->heading, "</h2>\n");
    buffer_add_text(html, "<table>\n");
    if (table->titles.texts[0]) {
        buffer_add_text(html, "<thead>");
        add_row(html, table, &(struct document_row){.cells = table->titles}, "th");
        buffer_add_text(html, "</thead>\n");
    }
    for (size_t i = 0; i < table->row_count; i++)
        add_row(html, table, &table->rows[i], "td");
    buffer_add_text(html, "</table>\n");
}

static double across(double x)
{
    return PLOT_LEFT + (x * PLOT_WIDTH);
}

static double down(double y)
{
    return PLOT_TOP + ((1 - y) * PLOT_HEIGHT);
}

static void add_marks(struct buffer *html, const struct document_chart *chart)
{
    for (size_t i = 0; i < chart->y_mark_count; i++) {
        const double y = down(chart->y_marks[i].place);
        buffer_format(html, "<path d=\"M%d %.1fh%d\" stroke=\"#dfe4ea\"/>", PLOT_LEFT, y,
                      PLOT_WIDTH);
        buffer_format(html, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">", PLOT_LEFT - LABEL_GAP,
                      y + (LABEL_HEIGHT / 3.0));
        add_element(html, "", chart->y_marks[i].label, "</text>\n");
    }
    for (size_t i = 0; i < chart->x_mark_count; i++) {
        const double x = across(chart->x_marks[i].place);
        buffer_format(html, "<path d=\"M%.1f %.1fv3\" stroke=\"#9aa6b4\"/>", x, down(0));
        buffer_format(html, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\">", x,
                      down(0) + LABEL_GAP + LABEL_HEIGHT);
        add_element(html, "", chart->x_marks[i].label, "</text>\n");
    }
}

static void add_chart(struct buffer *html, const struct document_chart *chart)
{
    struct buffer line = {0};
    for (size_t i = 0; i < chart->point_count; i++)
        buffer_format(&line, " %.1f,%.1f", across(chart->points[i].x), down(chart->points[i].y));
    add_element(html, "<div class=\"chart\"><h2>", chart->heading, "</h2>\n");
    buffer_format(html, "<svg viewBox=\"0 0 %d %d\" role=\"img\" font-size=\"10\" fill=\"#586575\"",
                  CHART_WIDTH, CHART_HEIGHT);
    add_element(html, " aria-label=\"", chart->heading, "\">\n");
    add_marks(html, chart);
    buffer_format(
        html, "<polygon points=\"%.1f,%.1f%s %.1f,%.1f\" fill=\"#1f5f8b\" fill-opacity=\".13\"/>\n",
        across(chart->points[0].x), down(chart->zero), buffer_text(&line),
        across(chart->points[chart->point_count - 1].x), down(chart->zero));
    buffer_format(html,
                  "<polyline points=\"%s\" fill=\"none\" stroke=\"#1f5f8b\" stroke-width=\"1.8\""
                  " stroke-linejoin=\"round\"/>\n</svg></div>\n",
                  buffer_text(&line));
    buffer_free(&line);
}

void document_add_html(const struct document *document, struct buffer *html)
{
    buffer_add_text(html, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                          "<meta name=\"viewport\" content=\"width=device-width\">\n");
    add_element(html, "<title>", document->title, ", ");
    add_element(html, "", document->subtitle, "</title>\n");
    buffer_format(html, "<style>%s</style>\n</head>\n<body>\n", style);
    add_element(html, "<header><h1>", document->title, "</h1>\n");
    add_element(html, "<p class=\"period\">", document->subtitle, "</p>\n");
    add_element(html, "<p>", document->facts, "</p></header>\n");

    for (size_t i = 0; i < document->table_count; i++) {
        buffer_add_text(html, i == 0 ? "<section><div class=\"summary\">" : "<section><div>");
        add_table(html, &document->tables[i]);
        buffer_add_text(html, "</div>");
        if (i == 0 && document->chart.point_count > 0)
            add_chart(html, &document->chart);
        buffer_add_text(html, "</section>\n");
    }
    buffer_add_text(html, "<footer>\n");
    for (size_t i = 0; i < document->note_count; i++)
        add_element(html, "<p>", document->notes[i], "</p>\n");
    buffer_add_text(html, "</footer>\n</body>\n</html>\n");
}
