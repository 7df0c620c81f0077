// A counter that threads share.
#pragma once

void counter_add(int amount);
int counter_read(void);
