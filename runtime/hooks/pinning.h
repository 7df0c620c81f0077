// Keeping the process on one processor, where passing the turn is several times cheaper.
//
// Invariant: the program, and the processes that it starts, still see all of their processors.
#pragma once

void process_pin(void);
void process_move_to(unsigned processor);
void process_unpin(void);
