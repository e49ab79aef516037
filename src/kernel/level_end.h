/* Closes what level_begin.h opened. */
#ifdef MT_LEVEL_PUSHED_TARGET
#pragma clang attribute pop
#undef MT_LEVEL_PUSHED_TARGET
#endif
