#include "journal/checksum.h"

#include <string.h>

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* Every step can be reversed, so a change within one word always changes the sum. */
uint64_t checksum_add_number(uint64_t sum, uint64_t number)
{
    sum = ((sum ^ number) + 1) * GOLDEN_RATIO;
    return sum ^ (sum >> 32);
}

uint64_t checksum_add_bytes(uint64_t sum, const void *bytes, size_t length)
{
    const char *next = bytes;
    uint64_t word = 0;
    sum = checksum_add_number(sum, length);
    for (; length >= sizeof word; length -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        sum = checksum_add_number(sum, word);
    }
    for (word = 0; length > 0; length--)
        word = word << 8 | (unsigned char)*next++;
    return checksum_add_number(sum, word);
}

uint64_t checksum_add_text(uint64_t sum, const char *text)
{
    return checksum_add_bytes(sum, text, strlen(text));
}
