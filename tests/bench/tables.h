// Tables that have a file of their own.
#pragma once

#include "tests/bench/subjects.h"

void print_check(const Bench *bench);
void print_record(const Bench *bench);
void print_witness(const Bench *bench);
void print_syncp(const Bench *bench);
void print_verify(const Bench *bench);
void print_pushdown(const Bench *bench);
