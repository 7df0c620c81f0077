// The layout of structs and unions, as gcc gives it under the System V ABI.
#pragma once

#include "analyzer/ir/type.h"

// What attributes ask of a field, or of the record as a whole.
typedef struct {
    bool is_packed;
    uint32_t alignment; // The least, or 0.
} LayoutRequest;

// Places the fields, whose types and widths are set, and completes the record. `requests` has an
// element for each field. `pack` is that of `#pragma pack`, or 0.
void lay_out_record(Record *record, const LayoutRequest *requests, LayoutRequest whole,
                    uint32_t pack);
