// The parts of a Markdown report. Each is whole blocks, so any of them may be left out.
#pragma once

#include "core/report.h"
#include "core/source_text.h"

typedef struct {
    Arena *arena;
    const char *root;
    const char *address; // That a file's URI is appended to for a link; or NULL.
    SourceText sources;
} MarkdownWriter;

const char *markdown_headline(MarkdownWriter *writer, const Finding *finding);
// Excerpts, call paths and the interleaving, folded.
const char *markdown_details(MarkdownWriter *writer, const Finding *finding);
const char *markdown_notice(MarkdownWriter *writer, const Notice *notice);
// Folded, unless it has changed.
const char *markdown_graph(MarkdownWriter *writer, const Graph *graph);
