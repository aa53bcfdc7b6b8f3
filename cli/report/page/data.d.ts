// The JSON that the C files write, and what the page takes from Chart.js and the browser.
// Times are seconds, and text is already escaped as for a terminal.

/** `rows` are the heaviest of `total`. */
interface List<Row> { total: number; rows: Row[] }
interface Cost { calls: number; seconds: number }
interface KindCost extends Cost { kind: string }
interface Volume { read: number; written: number }

interface Finding {
    rule: string; seconds: number; message: string; evidence: string; advice: string;
    places: { path: string; seconds: number }[];
}

interface Layer {
    name: string; help: string; names: number; mib_per_second?: number;
    /** `unit` is an enum stats_unit, and durations are nanoseconds. */
    counters: { name: string; help: string; unit: number; value: number }[];
    common_sizes: List<{ size: number; calls: number }>;
    /** By enum file_category. */
    categories?: { files: number; offset_sum: number; highest_offset: number }[];
}

interface Heatmap {
    layer: string; is_traced: boolean; bin_seconds: number; bins: number;
    rows: number; ranks: number; ranks_per_row: number;
    /** Row after row. */
    read: number[]; written: number[];
}

interface Traffic extends Volume {
    files: number; opens: number; reads: number; writes: number; others: number;
    read_seconds: number; write_seconds: number; meta_seconds: number;
}

/** Parents come first. A null name stands for the rest of its directory. */
type TreeColumns = Record<keyof Traffic | 'depths', number[]> &
    { names: (string | null)[]; merged_files: number };

/** Only those of a log with a trailer have more than a rank. `ending` is an enum process_ending. */
interface Process extends Volume {
    rank: number; seconds: number; mpiio_seconds: number;
    name?: string; command?: string; parent?: number; start?: number; end?: number;
    ending?: number; status?: number; signal?: string | null;
}

interface Directory extends Cost {
    path: string; is_system: boolean; missing: number; listed: number; kinds: KindCost[];
}

interface Latency {
    mount: string; kind: string; calls: number; median: number; p99: number; max: number;
    bins: number[];
}

interface Epoch extends Volume {
    number: number; name: string | null; log: string; start: number; seconds: number;
    io_seconds: number; files: number; finding: string;
}

interface Mount extends Volume {
    path: string; type: string; layer: string; files_read: number; files_written: number;
}

interface Report {
    release: string;
    job: {
        command: string; id: number; spelled_id: string | null; uid: number; start: number;
        end: number; seconds: number; ranks: number; processes: number;
    };
    log: {
        name: string; version: string; metadata: [string, string][];
        modules: { name: string; version: number; bytes: number; is_partial: boolean }[];
    };
    verdict: string; io_seconds: number; findings: Finding[]; lacks: string[]; caveats: string[];
    layers: Layer[]; heatmaps: Heatmap[]; tree: TreeColumns; mounts: List<Mount>;
    unrecorded_seconds: number;
    kinds: KindCost[]; directories: List<Directory>; prefixes: (Cost & Volume & { path: string })[];
    failures: List<Cost & { path: string; is_system: boolean; what: string }>;
    latencies: List<Latency>; latency_floors: number[];
    processes: List<Process>; epochs: List<Epoch>; unreadable_epochs: number;
    counters: List<{ node: string; name: string; help: string | null; unit: number; value: string }>;
}

declare class Chart {
    static defaults: { font: { family: string } };
    constructor(canvas: HTMLCanvasElement, settings: object);
    ctx: CanvasRenderingContext2D;
    destroy(): void;
    isDatasetVisible(index: number): boolean;
    getDatasetMeta(index: number): { data: { x: number; y: number }[] };
}

declare class DecompressionStream extends TransformStream<Uint8Array, Uint8Array> {
    constructor(format: string);
}
