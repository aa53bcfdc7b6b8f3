// What every page takes from the C files, from Chart.js and from the browser.

/** `rows` are the heaviest of `total`. */
interface List<Row> { total: number; rows: Row[] }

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
