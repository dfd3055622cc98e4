#include "source/module/elf_constant.h"

#include <elf.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct image {
    const char *bytes;
    size_t size;
    Elf64_Ehdr header;
};

/* NULL if the range is not within the file. */
static const char *range_at(const struct image *image, uint64_t offset, size_t size)
{
    return offset <= image->size && size <= image->size - offset ? image->bytes + offset : NULL;
}

static bool copy_at(const struct image *image, uint64_t offset, void *target, size_t size)
{
    const char *range = range_at(image, offset, size);
    if (range)
        memcpy(target, range, size);
    return range != NULL;
}

static bool read_section(const struct image *image, size_t index, Elf64_Shdr *section)
{
    return index < image->header.e_shnum &&
           copy_at(image, image->header.e_shoff + index * sizeof *section, section,
                   sizeof *section);
}

static bool find_symbol(const struct image *image, const Elf64_Shdr *table, const char *name,
                        Elf64_Sym *symbol)
{
    const size_t name_size = strlen(name) + 1;
    Elf64_Shdr names;
    if (!read_section(image, table->sh_link, &names))
        return false;
    for (uint64_t at = 0; at < table->sh_size; at += sizeof *symbol) {
        if (!copy_at(image, table->sh_offset + at, symbol, sizeof *symbol))
            return false;
        const char *found = range_at(image, names.sh_offset + symbol->st_name, name_size);
        if (found && memcmp(found, name, name_size) == 0)
            return true;
    }
    return false;
}

static bool read_constant(struct image *image, const char *name, void *value, size_t size)
{
    if (!copy_at(image, 0, &image->header, sizeof image->header) ||
        memcmp(image->header.e_ident, ELFMAG, SELFMAG) != 0 ||
        image->header.e_ident[EI_CLASS] != ELFCLASS64)
        return false;
    Elf64_Shdr section;
    for (size_t i = 0; read_section(image, i, &section); i++) {
        Elf64_Sym symbol;
        if (section.sh_type == SHT_DYNSYM && find_symbol(image, &section, name, &symbol))
            return symbol.st_size == size && read_section(image, symbol.st_shndx, &section) &&
                   section.sh_type == SHT_PROGBITS &&
                   copy_at(image, section.sh_offset + symbol.st_value - section.sh_addr, value,
                           size);
    }
    return false;
}

bool elf_constant_read(const char *path, const char *name, void *value, size_t size)
{
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    struct stat about;
    void *bytes = fstat(descriptor, &about) == 0
                      ? mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                      : MAP_FAILED;
    close(descriptor);
    if (bytes == MAP_FAILED)
        return false;
    struct image image = {.bytes = bytes, .size = (size_t)about.st_size};
    const bool is_found = read_constant(&image, name, value, size);
    munmap(bytes, image.size);
    return is_found;
}
