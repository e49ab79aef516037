/* The sine, cosine and tangent of one number, right for an argument of any size.
 *
 * They are the C library's, except under MinGW, which leaves it to the x87 unit to take multiples
 * of pi off the argument. That unit knows only 66 bits of pi, so there we take them off first. */
#ifndef MT_KERNEL_CIRCULAR_H
#define MT_KERNEL_CIRCULAR_H

#include "base/compiler.h"

#include <math.h>

#if defined(__MINGW32__) && !defined(MT_REDUCES_ANGLES)
#define MT_REDUCES_ANGLES
#endif

#ifdef MT_REDUCES_ANGLES
MT_HIDE_BEGIN

double mt_sin(double x);
double mt_cos(double x);
double mt_tan(double x);
float mt_sinf(float x);
float mt_cosf(float x);
float mt_tanf(float x);

MT_HIDE_END
#else
#define mt_sin sin
#define mt_cos cos
#define mt_tan tan
#define mt_sinf sinf
#define mt_cosf cosf
#define mt_tanf tanf
#endif

#endif
