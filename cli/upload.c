#include "jobs/upload/upload.h"

#include "base/text.h"
#include "base/utf8.h"
#include "cli/command.h"

static const char *describe_plan(Arena *arena, const UploadRequest *request,
                                 const UploadReceipt *receipt) {
    Text text = {.arena = arena};
    text_printf(&text, "Would send %s (%zu bytes compressed). Nothing was sent.\n",
                counted(arena, receipt->results, "result"), receipt->compressed_size);
    const char *const rows[][2] = {
        {"url", receipt->url},           {"repository", receipt->repository},
        {"commit", receipt->commit},     {"ref", receipt->ref},
        {"category", request->category}, {"token", receipt->token_source},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        text_printf(&text, "  %-11s %s\n", rows[i][0], rows[i][1] ? rows[i][1] : "(none)");
    }
    return text_string(&text);
}

static const char *describe_upload(Arena *arena, const UploadRequest *request,
                                   const UploadReceipt *receipt) {
    return arena_printf(arena, "Uploaded %s to %s, for %s at %.12s.\nGitHub has %s upload %s.\n",
                        counted(arena, receipt->results, "result"), receipt->repository,
                        receipt->ref, receipt->commit,
                        request->skips_wait ? "accepted" : "processed", receipt->id);
}

Status command_upload(Context *context) {
    Arena *arena = context->options.arena;
    const StringVec *paths = &context->options.sources.paths;
    if (paths->count != 1) {
        error_set(&context->error, "%s",
                  paths->count ? "name one SARIF file; `heddle report --sarif FILE` merges several"
                               : "name the SARIF file; `heddle check --sarif FILE` writes one");
        return command_fail(context);
    }
    UploadRequest request = context->options.upload;
    request.path = paths->items[0];
    UploadReceipt receipt;
    UploadEnd end =
        job_upload(&request, context->progress, &context->report, &receipt, &context->error);
    if (end != UPLOAD_DONE) {
        Status status = command_fail(context);
        return end == UPLOAD_UNFINISHED ? STATUS_NOT_DONE : status;
    }
    command_print_notices(context);
    const char *text =
        (request.is_dry_run ? describe_plan : describe_upload)(arena, &request, &receipt);
    return command_print(context, utf8_printable(arena, text));
}
