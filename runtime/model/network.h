// The network of runtime/net, as a verifier runs it: on the model's memory, with a thread's call
// kept as one number.
#pragma once

#include "model.h"
#include "net.h"

typedef struct {
    NetCall call;
    int64_t site;
} ModelCall;

extern const NetSettings model_net_settings; // The generated code defines it.

// The network of the memory that the running segment has. Its notes are for the site.
Net *model_net_load(int site);
void model_net_store(void);
int model_call_keep(const ModelCall *call);
ModelCall model_call_of(int number);
// These two are the accesses that a call makes to the program's memory.
int model_net_prepare(int function, const Word *arguments, int count, int site);
Word model_net_finish(int number);

// cache_client.c
// Asks heddle, or else the saved cache. NULL if neither knows.
const uint8_t *cache_ask(const void *question, size_t *size);
// Says how many questions were answered from memory, and how many not at all.
void cache_print_totals(void);
