// Messages between groups, in plain memory, that a release and an acquire at device scope make visible.
// No item ever waits for another, so the groups may run in any order, or one at a time.
#include "atomic.clh"

DECLARE_ATOMIC(uint, Load);
DECLARE_ATOMIC(uint, IAdd, uint);
DECLARE_ATOMIC(uint, Exchange, uint);
OVERLOADED void __spirv_AtomicStore(global uint *, int scope, int semantics, uint);
OVERLOADED void __spirv_MemoryBarrier(int scope, int semantics);

// Each item has a mailbox. Nothing writes its draft, so any item may read that at any time. Doing so leaves
// the message beside it in the reader's cache, where it goes stale unless an acquire drops it.
typedef struct {
  uint draft;
  uint message;
} Mailbox;

#define NOBODY UINT_MAX

// Every kernel comes in two forms. In one the atomic operation has the order; in the other it is relaxed,
// and fences have the order. These are macros because SPIR-V wants constants even in code that is never run.
#define ORDER_atomic(order) order
#define ORDER_fence(order) RELAXED
#define FENCE_atomic(order)
#define FENCE_fence(order) __spirv_MemoryBarrier(DEVICE, order)

// Sums the drafts of the item in this one's place in every group.
static uint read_drafts(global const Mailbox *boxes) {
  uint sum = 0;
  for (size_t k = get_local_id(0); k < get_global_size(0); k += get_local_size(0)) sum += boxes[k].draft;
  return sum;
}

// An item's message depends on those drafts, so they are read before it is sent.
static void write_message(global Mailbox *boxes) {
  global Mailbox *own = boxes + get_global_id(0);
  own->message = own->draft + read_drafts(boxes);
}

// Each group counts itself in. The last to arrive copies the messages of all.
#define LAST_GROUP(FORM)                                                                              \
  kernel void last_group_##FORM(global Mailbox *boxes, global uint *arrived, global uint *received) { \
    local uint earlier[1];                                                                            \
    write_message(boxes);                                                                             \
    barrier(CLK_GLOBAL_MEM_FENCE);                                                                    \
    if (get_local_id(0) == 0) {                                                                       \
      FENCE_##FORM(RELEASE);                                                                          \
      *earlier = __spirv_AtomicIAdd(arrived, DEVICE, ORDER_##FORM(ACQUIRE_RELEASE), 1u);              \
      FENCE_##FORM(ACQUIRE);                                                                          \
    }                                                                                                 \
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);                                              \
    if (*earlier != get_num_groups(0) - 1) return;                                                    \
    for (size_t k = get_local_id(0); k < get_global_size(0); k += get_local_size(0)) {                \
      received[k] = boxes[k].message;                                                                 \
    }                                                                                                 \
  }
LAST_GROUP(atomic)
LAST_GROUP(fence)

// The items that have the same place in their groups form a chain. Each puts its name at the
// chain's end, and reads the message of the one that was there.
#define CHAIN(FORM)                                                                                         \
  kernel void chain_##FORM(global Mailbox *boxes, global uint *ends, global uint *senders,                  \
                           global uint *received) {                                                         \
    uint i = get_global_id(0);                                                                              \
    write_message(boxes);                                                                                   \
    FENCE_##FORM(RELEASE);                                                                                  \
    uint sender = __spirv_AtomicExchange(ends + get_local_id(0), DEVICE, ORDER_##FORM(ACQUIRE_RELEASE), i); \
    FENCE_##FORM(ACQUIRE);                                                                                  \
    senders[i] = sender;                                                                                    \
    received[i] = sender < get_global_size(0) ? boxes[sender].message : NOBODY;                             \
  }
CHAIN(atomic)
CHAIN(fence)

// Each item raises its flag with a store, and looks once at that of its partner in another group.
// If that is up, it reads the partner's message.
#define FLAG(FORM)                                                                                \
  kernel void flag_##FORM(global Mailbox *boxes, global uint *flags, global const uint *partners, \
                          global uint *seen, global uint *received) {                             \
    uint i = get_global_id(0);                                                                    \
    uint partner = partners[i];                                                                   \
    write_message(boxes);                                                                         \
    FENCE_##FORM(RELEASE);                                                                        \
    __spirv_AtomicStore(flags + i, DEVICE, ORDER_##FORM(RELEASE), 1u);                            \
    uint raised = __spirv_AtomicLoad(flags + partner, DEVICE, ORDER_##FORM(ACQUIRE));             \
    FENCE_##FORM(ACQUIRE);                                                                        \
    seen[i] = raised;                                                                             \
    received[i] = raised ? boxes[partner].message : NOBODY;                                       \
  }
FLAG(atomic)
FLAG(fence)
