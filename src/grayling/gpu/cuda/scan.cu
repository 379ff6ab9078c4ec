// Finds and checks FASTQ records of exactly four lines. It accepts only what native/reads/scan.h reads in the same
// way, and leaves every other form, and the wording of every fault, to that scanner.
#include "gpu/cuda/entry.h"
#include "kernels/place/batch.h"

struct Scanned {
    u64 refused;  // records
    u64 end;      // of the last record
};

KERNEL_FN bool is_sound(const u8* text, const Record& record) {
    bool sound = true;
    for (u32 at = 0; at < record.length; ++at) {
        const u8 base = text[record.sequence + at], quality = text[record.quality + at];
        sound &= (u8((base | 32) - 'a') < 26 || base == '.') && quality >= '!' && quality <= '~';
    }
    return sound;
}

// `feeds` holds the positions of the line feeds, counted from `start`.
ENTRY find_records(i64 count, const u8* text, i64 start, const i64* feeds, i64 longest_read, i64 longest_record,
                   Record* records, Scanned* scanned) {
    const i64 number = thread_number();
    if (number >= count) return;
    u32 lines[5];  // where each line starts, and then the next record
    lines[0] = u32(start + (number ? feeds[4 * number - 1] + 1 : 0));
    for (int line = 1; line < 5; ++line) lines[line] = u32(start + feeds[4 * number + line - 1] + 1);
    Record record = {lines[0] + 1, 0, lines[1], lines[3], lines[2] - lines[1] - 1};
    const bool plain = text[lines[0]] == '@' && text[lines[2]] == '+' && lines[4] - lines[3] - 1 == record.length &&
                       record.length <= longest_read && lines[4] - lines[0] < longest_record && is_sound(text, record);
    while (plain && text[record.name + record.name_length] > ' ') ++record.name_length;
    records[number] = record;
    if (!plain) tally(scanned->refused, 1);
    if (number == count - 1) scanned->end = lines[4];
}
