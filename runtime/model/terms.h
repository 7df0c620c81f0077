// The numbers that a model, its C code and heddle agree on. They are macros, because Promela reads
// this file too.
//
// When a trail is replayed, the model prints a line for each event: "@ DID THREAD SITE VALUE". A
// site is one instruction of the program.
#pragma once

#define DID_RESUME 1
#define DID_PAUSE 2 // The value is what it awaits; for an access, AWAIT_ACCESS + its mode.
#define DID_READ 3
#define DID_WRITE 4
#define DID_FREE 5
#define DID_FAULT 6   // The value is the fault, plus FAULT_THREAD times the other thread of a race.
#define DID_OBSERVE 7 // In place of a site, which variable of the formula has the value.
#define DID_SERVE 8   // It went round a loop that has no way out.
#define DID_FAIL 9    // The operation before had no effect.
#define DID_CALL 10
#define DID_RETURN 11
#define DID_STAND 12  // As DID_PAUSE, just before the race that it is a side of.
#define DID_LAUNCH 13 // It starts the process of that number.
#define DID_IDLE 14   // At a deadlock: it only waits for new work.
#define DID_FREEZE 15 // The clock should move, but has used up its moves.
#define DID_ASK 16    // The peer cache has led to the node of that number.

// Choices. Each chance to make one is printed, with the value 0 if nothing odd happened.
#define DID_CHOOSE 20
#define DID_DRAW 21
#define DID_ALLOCATE 22
#define DID_WAKE_EARLY 23
#define DID_READ_CLOCK 24
#define DID_FARE 25 // How a network call goes, as a NET_WAY.

// Synchronisation operations: exactly those that the real runtime counts.
#define DID_START 30
#define DID_END 31
#define DID_CREATE 32
#define DID_JOIN 33
#define DID_EXIT 34
#define DID_LOCK 35
#define DID_READ_LOCK 36
#define DID_UNLOCK 37
#define DID_WAIT 38
#define DID_WAKE 39
#define DID_SIGNAL 40
#define DID_BROADCAST 41
#define DID_TAKE 42
#define DID_POST 43
#define DID_ARRIVE 44
#define DID_LEAVE 45
#define DID_ONCE 46
#define DID_ONCE_DONE 47
#define DID_LOAD 48
#define DID_STORE 49
#define DID_UPDATE 50
#define DID_SLEEP 51
#define DID_YIELD 52
#define DID_NETWORK 53 // The value is a NetTraffic, a peer and a channel. A tab and words follow.
#define DID_LIMIT 54
#define TRAFFIC_PEER_SHIFT 8
#define TRAFFIC_CHANNEL_SHIFT 16

// What a thread that stands between two steps waits for.
#define AWAIT_TURN 1 // Nothing: it is before an operation that can't block.
#define AWAIT_LOOP 2 // Nothing: it has looped for long without a step.
#define AWAIT_LOCK 3
#define AWAIT_READ_LOCK 4
#define AWAIT_SIGNAL 5
#define AWAIT_POST 6
#define AWAIT_BARRIER 7
#define AWAIT_ONCE 8
#define AWAIT_JOIN 9
#define AWAIT_PLAIN 10 // Nothing: it is before something that the real runtime does not count.
#define AWAIT_NETWORK 11
#define AWAIT_ACCESS 16 // Plus the mode.

#define MODE_READ 0
#define MODE_WRITE 1
#define MODE_ATOMIC 2
#define MODE_FREE 4
#define MODE_SYNC 8 // The use of a lock or the like, which conflicts only with freeing it.

#define MODEL_RACE 1
#define MODEL_DEADLOCK 2
#define MODEL_ASSERTION 3
#define MODEL_ABORT 4
#define MODEL_NULL_POINTER 5
#define MODEL_WILD_POINTER 6
#define MODEL_OUT_OF_BOUNDS 7
#define MODEL_READ_ONLY 8
#define MODEL_DIVISION 9
#define MODEL_UNREACHABLE 10
#define MODEL_BAD_THREAD 11
#define MODEL_BAD_FREE 12
#define MODEL_FREED 13
#define MODEL_DEAD_FRAME 14
#define MODEL_NOT_HELD 15
#define MODEL_STILL_HELD 16
#define MODEL_INVARIANT 17
#define MODEL_CYCLE 18
#define MODEL_CLOSED 19
#define MODEL_BROKEN_PIPE 20
#define MODEL_IN_USE 21
#define MODEL_NOT_SET_UP 22
// From here on, the model is at fault and not the program: it could not follow the path.
#define LIMIT_UNMODELLED 32
#define LIMIT_RECURSION 33
#define LIMIT_MEMORY 34
#define LIMIT_COUNT 35
#define LIMIT_RANDOM 36
#define LIMIT_THREADS 37
#define LIMIT_SYNC_OBJECTS 38
#define LIMIT_GUESS 39
#define LIMIT_NETWORK 40
#define LIMIT_PEER 41
#define LIMIT_NAME 42
#define LIMIT_LARGE_VALUE 43
#define FAULT_THREAD 256

// A guess that the search refutes is printed at once, as "@guess KIND NUMBER".
#define GUESS_SITE 1     // The access at this site can't race.
#define GUESS_VARIABLE 2 // Nor can any of this native variable.
#define GUESS_LOOP 3     // The loop at this site ends without the help of another thread.
#define GUESS_PRIVACY 4  // A thread reaches only objects whose address was stored where it can see.
#define GUESS_SYNC_OBJECTS 5 // There is room for all locks and the like,
#define GUESS_THREADS 6      // and for all threads.
#define GUESS_SET_UP 7       // Global locks are set up and destroyed while no other thread runs.
#define GUESS_ENDLESS 8 // A program whose `main` is left waiting for idle threads never succeeds.

// What a call on the network has come to is printed the first time, as "@traffic NEWS SITE".
#define NEWS_CONNECTED 0
#define NEWS_REFUSED 1
#define NEWS_ACCEPTED 2
#define NEWS_FED 3
#define NEWS_IDLE 4   // A run has ended with it waiting for new work,
#define NEWS_SILENT 5 // or for the bytes of a peer.

// The states of a thread.
#define LIVE 1
#define ENDED 2
#define JOINED 3

// The kinds of lock, beside the plain mutex.
#define RECURSIVE 1
#define ERROR_CHECKING 2
#define READER_WRITER 4
#define PREFERS_WRITERS 5

// Linux's error numbers.
#define ERROR_PERMISSION 1
#define ERROR_AGAIN 11
#define ERROR_MEMORY 12
#define ERROR_BUSY 16
#define ERROR_DEADLOCK 35
#define ERROR_TIMED_OUT 110

#define FAULT_KEYS 8191
#define MOST_THREADS 249 // SPIN runs 255 processes.
#define MASK_BITS 31     // Only this many threads, and this many locks, have a bit in a mask.
#define MOST_CHOICES 256
#define FEW_CHOICES 4        // The values that are tried of a random number that has too many.
#define DEEPEST_RECURSION 64 // Of functions that hold a step.
#define CLOCK_START 1700000000
#define CLOCK_MOVES 3       // While there are several threads,
#define LONE_CLOCK_MOVES 16 // and while there is one.
#define CLOCK_JUMPS 2
#define CLOCK_JUMP_SECONDS 86400

// A pointer of the model is a region, an object in it, and an offset in that.
#define REGION_SIZE (64 << 20)
#define OBJECT_HEADER 16 // Bytes before each object, and the alignment of all.
#define ERRNO_OFFSET 16  // In the region of a thread's stack, which its thread-locals begin.
