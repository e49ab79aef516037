#include "base/spelling.h"
#include "base/text.h"

#include <string.h>

enum {
    SHORTEST = 4, /* shorter names are too alike to guess at */
    LONGEST = 40
};

/* A name in lower case, and the marks that tell it from its kin and so are never taken for slips:
 * its digits, as in int8 and conv2d, and the last "_" of a method that writes. */
typedef struct spelling {
    char letters[LONGEST + 1], marks[LONGEST + 1];
} spelling;

static spelling spelling_of(const char *text, size_t length)
{
    spelling result = {{0}, {0}};
    size_t marks = 0;
    for (size_t k = 0; k < length; k++) {
        char c = text[k];
        result.letters[k] = (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
        if ((c >= '0' && c <= '9') || (c == '_' && k == length - 1))
            result.marks[marks++] = c;
    }
    return result;
}

int mt_closeness(const char *typed, size_t typed_length, const char *name, size_t name_length)
{
    if (typed_length > LONGEST || name_length > LONGEST)
        return 0;
    spelling a = spelling_of(typed, typed_length);
    spelling b = spelling_of(name, name_length);
    int distance = mt_edit_distance(a.letters, typed_length, b.letters, name_length);
    if (distance == 0)
        return 2;
    /* Another first letter makes another word, as in rsqrt, fmax and vstack. */
    bool starts_alike = a.letters[0] == b.letters[0] ||
                        (a.letters[0] == b.letters[1] && a.letters[1] == b.letters[0]);
    return distance == 1 && typed_length >= SHORTEST && starts_alike &&
           strcmp(a.marks, b.marks) == 0;
}
