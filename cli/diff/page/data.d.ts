// The JSON that page.c writes. Times are seconds, and text is already escaped as for a terminal.

/** A side is null if its run has no such thing. `change` is B's time less A's. */
interface Pair<Side> { name: string; change: number; a: Side | null; b: Side | null }

interface Figures { name: string; seconds: number; calls: number; bytes: number }

/** Each list has the largest change first, and `files` may be only the first of `file_count`. */
interface Comparison {
    release: string; verdict: string; a: Summary; b: Summary;
    phases: Pair<Phase>[]; layers: Pair<Figures>[]; causes: Pair<Figures>[];
    files: Pair<Figures>[]; file_count: number;
}
