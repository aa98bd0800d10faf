#include <cuda_bf16.h>
#include <cuda_fp16.h>

typedef unsigned long long Word;

template <class To, class From> __device__ To cast(From from) {
    To to{};
    memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

// One word from what an atomic returned and what it left.
template <class T> __device__ Word both(T old, T *cell) {
    T left = *(volatile T *)cell;
    return cast<Word>(old) * 3 + (left != left ? 0 : cast<Word>(left));
}

template <class T> __device__ Word match_all(unsigned mask, T value) {
    int pred;
    Word lanes = __match_all_sync(mask, value, &pred);
    return lanes * 2 + (pred != 0);
}
