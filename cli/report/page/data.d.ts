// The JSON that the C files write.
// Times are seconds, and text is already escaped as for a terminal.

interface KindCost extends Cost { kind: string }

/**
 * `key` is that of its totals in the summary, and `height` the number of layers beneath it. `whole`
 * and `title` are the same for a library and for its datasets.
 */
interface Layer {
    key: string; name: string; help: string; height: number; whole: number; title: string;
    /** `unit` is an enum stats_unit. */
    counters: Record<string, { help: string; unit: number }>;
    categories?: { files: number; offset_sum: number; highest_offset: number }[];
}

interface Heatmap {
    layer: string; is_traced: boolean;
    span: number; bins: number; bin_seconds: number; log_bin_seconds: number;
    rows: number; ranks: number; ranks_per_row: number;
    /** Row after row. */
    read: number[]; written: number[];
}

/** `directory_calls` are those that no file has; the other two are among all calls. */
interface EntryTraffic extends Traffic {
    directory_calls: number; listings: number; failed_calls: number;
}

/** Parents come first. A null name stands for the rest of its directory. */
type TreeColumns = Record<keyof EntryTraffic | 'depths', number[]> &
    { names: (string | null)[]; merged_files: number };

/** A table without rows has no columns. */
type NumberColumns<Key extends string> = Record<Key, number[]>;

/** A use's `listed_users` and `listed_calls` are the next rows of the other two tables. */
interface FilePages {
    left_out: number; traced_calls: number; drawn_calls: number;
    /** `entry` is a row of the tree, and `layer` the `whole` of a layer. */
    uses: NumberColumns<
        'entry' | 'layer' | 'opens' | 'other_calls' | 'reads' | 'writes' | 'bytes_read' |
        'bytes_written' | 'bytes_mapped' | 'forward_reads' | 'forward_writes' |
        'consecutive_reads' | 'consecutive_writes' | 'collective_reads' | 'collective_writes' |
        'io_time' | 'extent' | 'stripes' | 'first_read_us' | 'last_read_us' | 'first_write_us' |
        'last_write_us' | 'users' | 'listed_users' | 'traced' | 'drawable' | 'listed_calls'
    > & Record<'read_sizes' | 'write_sizes', number[][]>;
    users: NumberColumns<'rank' | 'bytes_read' | 'bytes_written' | 'time'>;
    calls: NumberColumns<'rank' | 'is_write' | 'start_us' | 'time' | 'offset' | 'bytes'>;
}

/** Rows count from 1, and a caller of 0 is none. A table without rows has no columns. */
interface Stacks {
    left_out: number;
    /** `ownership` is an enum ownership. */
    places: { function: string[]; file: string[]; line: number[]; ownership: number[] };
    frames: NumberColumns<'caller' | 'place'>;
    /** `site` is a place. The seconds are in calls, of stall, and then of each finding. */
    samples: { frame: number[]; site: number[]; kind: string[]; seconds: number[][] };
}

/** `time` is summed over the ranks. `readers` and `writers` are 0 if the log doesn't say. */
interface SharedRow extends Volume {
    path: string; layer: string; dataset: string; time: number; readers: number; writers: number;
    slowest?: { rank: number; bytes: number; time: number };
    fastest?: { rank: number; bytes: number; time: number };
}

interface Dataset extends Volume {
    name: string; path: string | null; reads: number; writes: number; call_time: number;
    chunk_shape: number[]; access_shape: number[];
}

/** Only those of a log with a trailer have more than a rank. `ending` is an enum process_ending. */
interface Process extends Volume {
    rank: number; io_time: number;
    shared_bytes?: number; shared_time?: number;
    are_bytes_estimated?: boolean; is_time_estimated?: boolean;
    name?: string; command?: string; parent?: number; start?: number; end?: number;
    ending?: number; status?: number; signal?: string | null;
}

interface Directory extends Cost {
    path: string; is_system: boolean; not_found: number; listed_entries: number;
    kinds: Record<string, Cost>;
}

interface Latency {
    mount: string; kind: string; calls: number; median: number; p99: number; max: number;
    bins: number[];
}

interface Epoch {
    number: number; name: string | null; log: string; start: number; run_time: number;
    io_time: number; total: Traffic; finding: string;
}

interface Mount extends Volume {
    path: string; type: string; layer: string; files_read: number; files_written: number;
}

interface Report {
    release: string;
    summary: Summary;
    log: {
        version: string; end_time: number; metadata: [string, string][];
        modules: { name: string; version: number; bytes: number; is_partial: boolean }[];
    };
    layers: Layer[]; heatmaps: Heatmap[]; tree: TreeColumns; mounts: List<Mount>;
    file_pages: FilePages; stacks: Stacks; shared: List<SharedRow>; datasets: List<Dataset>;
    directories: List<Directory>; prefixes: (Traffic & { path: string })[];
    failures: List<Cost & { directory: string; is_system: boolean; what: string }>;
    latencies: List<Latency>; latency_floors: number[];
    processes: List<Process>; epochs: List<Epoch>; unreadable_epochs: number;
    counters: List<{ node: string; name: string; help: string | null; unit: number; value: string }>;
}
