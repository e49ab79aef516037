/* Every dtype, declared once. Its size, the reading of its elements, its code in DLPack and in
 * files, and what Lua knows of it all follow from this list. Define DTYPE, then include it.
 *
 *     DTYPE(dtype, name, kind, type, dlpack_name, dlpack_code, safetensors, format)
 *
 *     dtype         its constant in moontensor.h
 *     kind          its mt_kind, without the prefix
 *     type          the C type of an element, or of each part of a complex one. A float that C
 *                   lacks is the unsigned integer of its size.
 *     dlpack_name   its DLDataTypeCode, whose number follows; tools/check/dlpack.c compares them
 *     safetensors   its name in those files, or NULL
 *     format        the fields of its mt_float_format; for bool and integers, those of float64 */
#define BINARY32 24, -149, FLT_MAX, 0, 0
#define BINARY64 53, -1074, DBL_MAX, 0, 0

/* clang-format off */
DTYPE(MT_BOOL, "bool", BOOL, bool, kDLBool, 6, "BOOL", BINARY64)
DTYPE(MT_INT8, "int8", SIGNED, int8_t, kDLInt, 0, "I8", BINARY64)
DTYPE(MT_INT16, "int16", SIGNED, int16_t, kDLInt, 0, "I16", BINARY64)
DTYPE(MT_INT32, "int32", SIGNED, int32_t, kDLInt, 0, "I32", BINARY64)
DTYPE(MT_INT64, "int64", SIGNED, int64_t, kDLInt, 0, "I64", BINARY64)
DTYPE(MT_UINT8, "uint8", UNSIGNED, uint8_t, kDLUInt, 1, "U8", BINARY64)
DTYPE(MT_UINT16, "uint16", UNSIGNED, uint16_t, kDLUInt, 1, "U16", BINARY64)
DTYPE(MT_UINT32, "uint32", UNSIGNED, uint32_t, kDLUInt, 1, "U32", BINARY64)
DTYPE(MT_UINT64, "uint64", UNSIGNED, uint64_t, kDLUInt, 1, "U64", BINARY64)
DTYPE(MT_FLOAT16, "float16", FLOAT, uint16_t, kDLFloat, 2, "F16",
    11, -24, 65504, 0x7C00, 0x7E00)
DTYPE(MT_BFLOAT16, "bfloat16", FLOAT, uint16_t, kDLBfloat, 4, "BF16",
    8, -133, 0x1.FEp127, 0x7F80, 0x7FC0)
DTYPE(MT_FLOAT32, "float32", FLOAT, float, kDLFloat, 2, "F32", BINARY32)
DTYPE(MT_FLOAT64, "float64", FLOAT, double, kDLFloat, 2, "F64", BINARY64)
DTYPE(MT_COMPLEX64, "complex64", COMPLEX, float, kDLComplex, 5, "C64", BINARY32)
DTYPE(MT_COMPLEX128, "complex128", COMPLEX, double, kDLComplex, 5, NULL, BINARY64)
DTYPE(MT_FLOAT8_E4M3FN, "float8_e4m3fn", FLOAT8, uint8_t, kDLFloat8_e4m3fn, 10, "F8_E4M3",
    4, -9, 448, 0x7F, 0x7F)
DTYPE(MT_FLOAT8_E5M2, "float8_e5m2", FLOAT8, uint8_t, kDLFloat8_e5m2, 12, "F8_E5M2",
    3, -16, 57344, 0x7C, 0x7E)
/* clang-format on */

#undef DTYPE
#undef BINARY32
#undef BINARY64
