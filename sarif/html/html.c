#include "sarif/html/html.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "core/installation.h"
#include "sarif/graph/picture.h"
#include "sarif/html/data.h"

static const char marker[] = "<!-- report -->\n";

// With no `<` in it, nothing in the JSON can end its element.
static void add_data(Text *page, const char *json) {
    text_add(page, "<script type=\"application/json\" id=\"data\">");
    while (*json) {
        size_t length = strcspn(json, "<");
        text_add_bytes(page, json, length);
        text_add(page, json[length] ? "\\u003c" : "");
        json += length + (json[length] != '\0');
    }
    text_add(page, "</script>\n");
}

const char *html_render(Arena *arena, const Report *report, Error *error) {
    const char *path = installed_file(arena, "report.html");
    FileContents frame;
    StringVec pictures = {0};
    if (!file_read(arena, path, &frame, error) || !pictures_draw(arena, report, &pictures, error)) {
        return NULL;
    }
    const char *gap = strstr(frame.data, marker);
    if (!gap) {
        error_set(error, "%s: the file is damaged; install heddle again", path);
        return NULL;
    }
    Text page = {.arena = arena};
    text_add_bytes(&page, frame.data, (size_t)(gap - frame.data));
    add_data(&page, html_data(arena, report));
    for (uint32_t i = 0; i < pictures.count; i++) {
        if (pictures.items[i]) {
            text_printf(&page, "<template id=\"picture-%u\">%s</template>\n", i, pictures.items[i]);
        }
    }
    text_add(&page, gap + strlen(marker));
    return text_string(&page);
}
