/* Running the functions of code.c. A rehearsal changes nothing, but tells what memory its segment
 * is about to touch. */

#define in_c(code) _actor = _me; c_code { run_segment(code); }; assert(!_is_news)
#define rehearse_in_c(code, site) \
    _actor = _me; c_code { rehearse_segment(code, site); }; assert(!_is_news)
