// The kernels of the seeded programs. cmd/zetest/internal/program/kernel.go has the host's copy.
// Each folds its values into a key, in which every bit of every value counts.

static uint fold(uint key, uint word) { return key * 31 + word; }

static uint fold2(uint key, uint2 words) { return fold(fold(key, words.lo), words.hi); }

static uint fold4(uint key, uint4 words) { return fold2(fold2(key, words.lo), words.hi); }

static uint fold8(uint key, uint8 words) { return fold4(fold4(key, words.lo), words.hi); }

static uint fold16(uint key, uint16 words) { return fold8(fold8(key, words.lo), words.hi); }

// Each item changes one word, in a way that shows whether it ran never, once or twice, and in which place
// of its group.
__attribute__((always_inline)) static void stir_word(global uint *to, global const uint *from, uint spins,
                                                     uint key) {
  const uint id_bits = 10;
  for (uint spin = 0; spin < spins; spin++) key = (key ^ key >> 15) * 2654435761u + spin;
  uint row = get_global_id(2) * get_global_size(1) + get_global_id(1);
  uint i = row * get_global_size(0) + get_global_id(0);
  uint place = get_local_id(0) + (get_local_id(1) << id_bits) + (get_local_id(2) << 2 * id_bits);
  uint word = to[i] * 3 + key + place;
  if (from) word += from[i];
  to[i] = word;
}

kernel void stir(global uint *to, global const uint *from, uint spins, uint value) {
  stir_word(to, from, spins, value);
}

// Narrow values come between wide ones, so that there is padding.
kernel void stir_each_size(global uint *to, global const uint *from, uint spins, uchar a, ulong b, ushort c,
                           uint4 d, uint e, uint8 f, uchar g, uint16 h, ulong16 i) {
  uint key = fold2(a, as_uint2(b));
  key = fold4(fold(key, c), d);
  key = fold8(fold(key, e), f);
  key = fold16(fold(key, g), h);
  key = fold16(key, as_uint16(i.lo));
  key = fold16(key, as_uint16(i.hi));
  stir_word(to, from, spins, key);
}

#define EIGHT(EACH, n) EACH(n##0) EACH(n##1) EACH(n##2) EACH(n##3) EACH(n##4) EACH(n##5) EACH(n##6) EACH(n##7)
#define THIRTY_TWO(EACH, n) EIGHT(EACH, n##0) EIGHT(EACH, n##1) EIGHT(EACH, n##2) EIGHT(EACH, n##3)
#define MANY(EACH) THIRTY_TWO(EACH, a) THIRTY_TWO(EACH, b) THIRTY_TWO(EACH, c) THIRTY_TWO(EACH, d)
#define DECLARE(name) , uint name
#define FOLD(name) key = fold(key, name);

kernel void stir_many(global uint *to, global const uint *from, uint spins MANY(DECLARE)) {
  uint key = 0;
  MANY(FOLD)
  stir_word(to, from, spins, key);
}

#define STRUCT_WORDS 250

struct words {
  uint word[STRUCT_WORDS];
};

kernel void stir_struct(global uint *to, global const uint *from, uint spins, struct words value) {
  uint key = 0;
#pragma unroll  // or every item would copy the struct to memory of its own, to index it
  for (uint i = 0; i < STRUCT_WORDS; i++) key = fold(key, value.word[i]);
  stir_word(to, from, spins, key);
}
