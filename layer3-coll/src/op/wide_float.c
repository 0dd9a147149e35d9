/* Arithmetic on the two 16-byte floating-point types that stable Rust lacks. See wide_float.rs. */

#include <float.h>
#include <string.h>

_Static_assert(sizeof(long double) == 16, "Glass MPI expects a 16-byte long double");

#if LDBL_MANT_DIG == 113
typedef long double quadruple;
enum { LONG_DOUBLE_BYTES = 16 };
#else
typedef __float128 quadruple;
enum { LONG_DOUBLE_BYTES = 10 }; /* The rest is padding, which must not reach a result. */
#endif

/* `operation` is '+', '-' or '*'. */
void glass_long_double_calculate(int operation, const long double *a, const long double *b,
                                 void *result)
{
    long double value = operation == '+' ? *a + *b : operation == '-' ? *a - *b : *a * *b;
    memcpy(result, &value, LONG_DOUBLE_BYTES);
}

void glass_quadruple_calculate(int operation, const quadruple *a, const quadruple *b,
                               quadruple *result)
{
    *result = operation == '+' ? *a + *b : operation == '-' ? *a - *b : *a * *b;
}

/* Gives '<', '=', '>', or '?' if either is not a number. */
int glass_long_double_compare(const long double *a, const long double *b)
{
    return *a < *b ? '<' : *a > *b ? '>' : *a == *b ? '=' : '?';
}

int glass_quadruple_compare(const quadruple *a, const quadruple *b)
{
    return *a < *b ? '<' : *a > *b ? '>' : *a == *b ? '=' : '?';
}
