// What a search shows of the program's traffic. One that never got to talk proves little.
#include "mc/spin/checker.h"

static bool has_news(const SearchResult *search, TrafficNews kind, uint32_t site) {
    vec_each(news, &search->traffic) {
        if (news->kind == kind && (!site || news->site == site)) {
            return true;
        }
    }
    return false;
}

bool spin_judge_traffic(const Checked *checked, Report *report) {
    const SearchResult *search = &checked->search;
    bool has_data = has_news(search, NEWS_FED, 0);
    bool has_talked = true;
    vec_each(news, &search->traffic) {
        const Location *at = &checked->model.sites.items[news->site].at;
        bool is_starved = news->kind == NEWS_SILENT
                              ? !has_data
                              : !has_data && !has_news(search, NEWS_ACCEPTED, 0);
        if (news->kind == NEWS_REFUSED && !has_news(search, NEWS_CONNECTED, news->site)) {
            bool has_any = has_news(search, NEWS_CONNECTED, 0);
            report_notice(
                report, has_any ? NOTICE_WARNING : NOTICE_SKIPPED, at,
                "this connection is always refused: no --peer or --process listens at its address");
            has_talked &= has_any;
        } else if (news->kind >= NEWS_IDLE && is_starved) {
            report_notice(report, NOTICE_SKIPPED, at, "the program waits here for good: %s",
                          news->kind == NEWS_SILENT ? "its peer stays silent. A peer's clock "
                                                      "stands still, so it sends nothing on a timer"
                                                    : "no --peer or --process ever comes to it");
            has_talked = false;
        } else if (news->kind == NEWS_IDLE) {
            report_notice(
                report, NOTICE_NOTE, at,
                "some runs end with the program waiting here for new work, which is no deadlock");
        } else if (news->kind == NEWS_SILENT) {
            report_notice(
                report, NOTICE_WARNING, at,
                "some runs end with the program waiting here for a peer that has no more to say; "
                "a peer's clock stands still, so what it would send on a timer is not seen");
        }
    }
    return has_talked;
}
