// From what was typed or pasted to a read: { read, notes }, or { problem } if there is none.
"use strict";

const SURE_QUALITY = 20;

function typedRead(text) {
  const lines = text.split("\n").map((line) => line.trim()).filter(Boolean), notes = [];
  let bases = lines;
  if (lines[0]?.startsWith(">")) {
    bases = lines.slice(1);
    if (bases.some((line) => line.startsWith(">"))) return { problem: "This is more than one FASTA record. Paste one read." };
    notes.push("The FASTA header is not part of the read.");
  } else if (lines[0]?.startsWith("@")) {
    if (lines.length !== 4 || lines[2][0] !== "+" || lines[1].length !== lines[3].length)
      return { problem: "Paste one whole FASTQ record: its name, its bases, a plus sign, and a quality for each base." };
    const isSure = (at) => lines[3].charCodeAt(at) - 33 >= SURE_QUALITY;
    bases = [...lines[1]].map((base, at) => (isSure(at) ? base.toUpperCase() : base.toLowerCase()));
    notes.push(`In this FASTQ record, qualities under ${SURE_QUALITY} count as doubtful, and the rest as sure.`);
  }
  const letters = bases.join("").replace(/\s/g, ""), odd = /[^ACGTUNacgtun]/u.exec(letters);
  if (odd) return { problem: `“${odd[0]}” at position ${odd.index + 1} is not a base. A read has A, C, G, T, U and N.` };
  if (!letters) return { problem: "There is no read yet. Type one, or pick one above." };
  if (letters.length < PACKAGE.seedLength)
    return { problem: `Grayling needs at least ${PACKAGE.seedLength} bases to place a read, and this one has ${letters.length}.` };
  if (letters.length > PACKAGE.longestRead)
    return { problem: `This page takes up to ${PACKAGE.longestRead} bases, the length of its longest transcript, and this read has ${letters.length}.` };
  if (/u/i.test(letters)) notes.push("U, as RNA has it, is read as T.");
  if (/n/i.test(letters)) notes.push("An N matches nothing, and costs one point wherever the read lies.");
  if (/^[a-z]+$/.test(letters)) notes.push("All letters are small, so every base counts as doubtful.");
  return { read: letters.replaceAll("U", "T").replaceAll("u", "t"), notes };
}
