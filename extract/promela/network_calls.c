// The calls on sockets and pipes, as the inlines of runtime/model/network.pml.
#include "base/text.h"
#include "extract/promela/writer.h"

static const char *step_name(const char *function) {
    static const char *const names[][2] = {
        {"connect", "connect"}, {"accept", "accept"}, {"send", "send"},    {"write", "send"},
        {"recv", "receive"},    {"read", "receive"},  {"poll", "wait"},    {"select", "wait"},
        {"epoll_wait", "wait"}, {"ppoll", "wait"},    {"pselect", "wait"}, {"epoll_pwait", "wait"},
        {"shutdown", "close"},  {"close", "close"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (starts_with(function, names[i][0])) {
            return names[i][1];
        }
    }
    return "set_up";
}

void write_network_call(Writer *writer, uint32_t target) {
    const Plan *plan = plan_of(writer);
    const char *function = library_call_name(plan->routines[target].function);
    const char *step = step_name(function);
    const char *own_call = worded(writer, "now._thread[%s_me].call", writer->scope.owner);
    const char *preparing =
        worded(writer, "model_net_prepare(NET_%s, %s, %u)", function,
               c_argument_list(&writer->scope, writer->instruction, 1), writer->site);
    pause_for_memory(writer, preparing);
    say_in_c(writer, "%s = %s", own_call, preparing);

    bool may_start_again = plan->options->network.faults || plan->options->network.has_peers;
    const char *again = new_label(writer, step);
    if (may_start_again) {
        say_label(writer, again);
    }
    say(writer, "look_at_call()");
    say_boundary(writer, (Boundary){worded(writer, "await(AWAIT_NETWORK, 0, %u)", writer->site),
                                    "can_use_network",
                                    plan->is_site_visible[writer->site] ? NULL : "self.is_ready"});
    say_alone(writer, "%snet_%s()", plan->is_site_visible[writer->site] ? "" : "skip; ", step);
    writer->output->d_step_count += 2;
    if (may_start_again) {
        say_jump_if(writer, "!self.is_ready && !_is_over", again);
    }
    say(writer, "self.is_ready = 0");

    const char *finishing = worded(writer, "model_net_finish(%s)", own_call);
    pause_for_memory(writer, finishing);
    say_result_in_c(writer, finishing);
    say(writer, "self.call = 0");
}
