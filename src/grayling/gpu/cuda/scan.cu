// Finds and checks FASTQ records of exactly four lines. It accepts only what native/reads/scan.h reads in the same
// way, and leaves every other form, and the wording of every fault, to that scanner.
#include "gpu/cuda/entry.h"
#include "kernels/place/batch.h"

struct Scanned {
    u64 refused;  // records
    u64 end;      // of the last record
    u64 count;
};

constexpr i64 CHUNK = 128;  // bytes for each thread; gpu/layouts.py has it too

// Calls `visit(position, marks)` for each word of a chunk, with the top bit of each line feed set. `start` is aligned.
template <class Visit>
KERNEL_FN void for_each_word(const u8* text, i64 start, i64 end, Visit visit) {
    constexpr u64 ONES = 0x0101010101010101ull;
    const i64 first = start + thread_number() * CHUNK;
    for (i64 at = first; at < lesser(first + CHUNK, end); at += 8) {
        const u64 other = *reinterpret_cast<const u64*>(text + at) ^ '\n' * ONES;
        visit(at, ~(((other & 0x7F * ONES) + 0x7F * ONES) | other) & 0x80 * ONES & low_bits(8 * int(lesser<i64>(end - at, 8))));
    }
}

ENTRY count_feeds(i64 count, const u8* text, i64 start, i64 end, i64* sizes) {
    if (thread_number() >= count) return;
    int feeds = 0;
    for_each_word(text, start, end, [&](i64, u64 marks) { feeds += count_ones(marks); });
    sizes[thread_number()] = feeds;
}

ENTRY list_feeds(i64 count, const u8* text, i64 start, i64 end, const i64* ends, i64 room, u32* feeds) {
    if (thread_number() >= count) return;
    i64 number = start_of(ends, thread_number());
    for_each_word(text, start, end, [&](i64 at, u64 marks) {
        for (; marks && number < room; marks &= marks - 1) feeds[number++] = u32(at + lowest_one(marks) / 8);
    });
}

KERNEL_FN bool is_sound(const u8* text, const Record& record) {
    bool sound = true;
    for (u32 at = 0; at < record.length; ++at) {
        const u8 base = text[record.sequence + at], quality = text[record.quality + at];
        sound &= (u8((base | 32) - 'a') < 26 || base == '.') && quality >= '!' && quality <= '~';
    }
    return sound;
}

ENTRY find_records(i64 wanted, const u8* text, i64 start, const i64* feed_count, const u32* feeds, i64 longest_read,
                   i64 longest_record, Record* records, Scanned* scanned) {
    const i64 number = thread_number(), count = lesser(wanted, *feed_count / 4);
    if (number >= count) return;
    u32 lines[5];  // where each line starts, and then the next record
    lines[0] = number ? feeds[4 * number - 1] + 1 : u32(start);
    for (int line = 1; line < 5; ++line) lines[line] = feeds[4 * number + line - 1] + 1;
    Record record = {lines[0] + 1, 0, lines[1], lines[3], lines[2] - lines[1] - 1};
    const bool plain = text[lines[0]] == '@' && text[lines[2]] == '+' && lines[4] - lines[3] - 1 == record.length &&
                       record.length <= longest_read && lines[4] - lines[0] < longest_record && is_sound(text, record);
    while (plain && text[record.name + record.name_length] > ' ') ++record.name_length;
    records[number] = record;
    if (!plain) tally(scanned->refused, 1);
    if (number == count - 1) scanned->end = lines[4], scanned->count = count;
}

// Counts the pairs whose names are neither equal nor end in 1 and 2 after a mark. The host judges those.
ENTRY compare_names(i64 count, const u8* first_text, const Record* firsts, const u8* second_text, const Record* seconds, u64* doubts) {
    if (thread_number() >= count) return;
    const Record first = firsts[thread_number()], second = seconds[thread_number()];
    const u8 *one = first_text + first.name, *other = second_text + second.name;
    u32 length = first.name_length;
    bool same = length == second.name_length;
    if (same && length > 1 && one[length - 1] == '1' && other[length - 1] == '2')
        length -= one[length - 2] == '/' || one[length - 2] == '.' || one[length - 2] == '_';
    for (u32 at = 0; same && at < length; ++at) same = one[at] == other[at];
    if (!same) tally(*doubts, 1);
}

// The bases and qualities of some reads, `stride` bytes apart.
ENTRY copy_reads(i64 count, const u32* rows, const u8* text, const Record* records, i64 stride, u8* copy, Record* copies) {
    const i64 number = thread_number();
    if (number >= count) return;
    const Record record = records[rows[number]];
    const u32 start = u32(number * stride);
    for (u32 at = 0; at < record.length; ++at)
        copy[start + at] = text[record.sequence + at], copy[start + record.length + at] = text[record.quality + at];
    copies[number] = {start, 0, start, start + record.length, record.length};
}
