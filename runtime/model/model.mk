# Runs the model under stock SPIN. An assertion fails the first time that each fault is met.
#   make          searches every schedule, and fails if there is a fault
#   make trail    prints the events that lead to the first fault; terms.h names their numbers,
#                 and sites.txt their lines

DEPTH ?= 1000000
CFLAGS ?= -O1
include settings.mk

.PHONY: search trail clean

search: pan
	rm -f model.pml.trail
	./pan -n -m$(DEPTH) $(SEARCH_FLAGS) | grep -v -E '^(@progress|@traffic|@hits|@totals|Depth=)'
	@if [ -f model.pml.trail ]; then echo 'There is a fault; `make trail` shows the way to it.'; false; fi

trail: pan
	@./pan -r model.pml.trail -S | grep '^@ '

# -o1 and -o2 keep the variables that only C reads; -o3 spares SPIN merging more than it can.
pan.c: $(wildcard *.pml) terms.h
	spin -a -o1 -o2 -o3 model.pml

pan: verifier.c pan.c code.c
	$(CC) $(CFLAGS) -w -fwrapv -fno-strict-aliasing -D_GNU_SOURCE $(PAN_FLAGS) -o $@ verifier.c \
		$(LIBRARY) -lm

clean:
	rm -f pan pan.? *.trail _spin_nvr.tmp
