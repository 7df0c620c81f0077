// Markdown as GitHub's own parser reads it, and graphs that are compared with earlier ones.
#include "tests/support/proofs.h"

SCRATCH_SUITE(review);

// With --unsafe, any HTML that got through would stand as it is.
static const char *rendered(Outcome outcome) {
    write_file("report.md", outcome.output);
    Outcome html = run_command("cmark-gfm", "--unsafe", "-e", "autolink", "-e", "table", "-e",
                               "strikethrough", "report.md");
    assert_status(html, 0);
    return html.output;
}

Test(review, markdown_holds_the_proof_and_links_to_the_commit) {
    setenv("GITHUB_SERVER_URL", "https://host.invalid", true);
    setenv("GITHUB_REPOSITORY", "owner/name", true);
    setenv("GITHUB_SHA", "abc", true);
    const char *html =
        rendered(run_heddle("confirm", copy_in("examples/log_level.c"), "--format=markdown"));
    assert_contains(html, "<h3>data-race, confirmed: ");
    assert_contains(html, "href=\"https://host.invalid/owner/name/blob/abc/log_level.c#L18\"");
    assert_contains(html, "language-mermaid\">sequenceDiagram");
    assert_contains(html, "<code>heddle replay ");
}

Test(review, names_and_strings_stay_text_in_markdown) {
    static const char name[] = "<img src=x> `[a](b)` *c* | @d www.e.invalid.c";
    write_file(name, "#include <pthread.h>\n"
                     "const char *text;\n"
                     "void *set(void *unused) {\n"
                     "    text = \"``` </details><script>\"; return unused; }\n"
                     "int main(void) { pthread_t t; pthread_create(&t, 0, set, 0); set(0); }\n");
    write_file("<script>.c", "#error <img src=y> [a](b) @d\n");
    unsetenv("GITHUB_SHA");
    const char *html = rendered(run_heddle("check", ".", "--all", "--format=markdown"));
    assert_contains(html, "&lt;img src=x&gt; `[a](b)` *c* | @d www.e.invalid.c:4</code>");
    assert_contains(html, "``` &lt;/details&gt;&lt;script&gt;");
    assert_contains(html, "<code>@d</code>");
    const char *const marks[] = {"<img", "<script", "<a ", "<em>", "<table"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        assert_lacks(html, marks[i]);
    }
}

static void write_transfer(const char *script) {
    assert_status(run_command("sed", "-i", script, copy_in("examples/transfer.c")), 0);
}

Test(review, a_new_edge_of_the_lock_order_is_marked) {
    write_transfer("s/&savings, &checking/\\&checking, \\&savings/");
    assert_status(run_heddle("check", "transfer.c", "--graphs=before", "--sarif=before.sarif"), 0);
    write_transfer("1i\\\\n");
    const char *const earlier[] = {"before", "before.sarif"};
    for (size_t i = 0; i < COUNT_OF(earlier); i++) {
        Outcome outcome =
            run_heddle("check", "transfer.c", "--graphs=after", "--compare-graphs", earlier[i]);
        assert_contains(outcome.errors, "the graph lock-order has changed: 1 new edge\n");
        assert_contains(read_file("after/lock-order.svg"), "[new]");
    }
    assert_contains(run_heddle("report", "before.sarif", "--compare-graphs=after").errors,
                    "has changed: 1 removed edge\n");
    write_transfer("");
    assert_lacks(run_heddle("check", "transfer.c", "--compare-graphs=after").errors, "changed");
}

Test(review, a_new_state_of_a_protocol_is_marked) {
    static const char client[] =
        "#include <netinet/in.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
        "int main(int count, char **words) {\n"
        "    struct sockaddr_in to = {AF_INET, htons(atoi(words[1])), {htonl(INADDR_LOOPBACK)}};\n"
        "    int link = socket(AF_INET, SOCK_DGRAM, 0);\n"
        "    char byte = 'a';\n"
        "    bind(link, (struct sockaddr *)&to, sizeof to);\n"
        "    sendto(link, &byte, 1, 0, (struct sockaddr *)&to, sizeof to);\n"
        "#ifdef LISTENS\n"
        "    recv(link, &byte, 1, 0);\n"
        "#endif\n"
        "    return close(link);\n"
        "}\n";
    write_file("client.c", client);
    assert_status(run_heddle("verify", "client.c", "--graphs=before", "--", "{port}"), 0);
    Outcome outcome = run_heddle("verify", "client.c", "-DLISTENS", "--graphs=after",
                                 "--compare-graphs=before", "--", "{port}");
    assert_status(outcome, 0);
    cr_assert(strstr(outcome.errors, "protocol") && strstr(outcome.errors, "1 new node"), "%s",
              outcome.errors);
}
