/** Settings of V8 that a program cannot put on its own command line. Each was measured with the benchmark. */
import { setFlagsFromString } from 'node:v8';

/** Node's HTTP parser is WebAssembly. Optimizing it takes 90 ms and 40 MB, and the process cannot exit meanwhile. */
export function skipWasmOptimizer(): void {
  // This loads Node's `fetch` first: a changed flag makes V8 discard the compiled code that Node ships for it.
  new Headers();
  setFlagsFromString('--liftoff-only');
}

/** A run of hours is mostly pauses, so it can afford to collect garbage sooner instead of growing its heap. */
export function favourSmallHeap(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=50');
}

/** For workers that are about to start, and will keep every core busy for some seconds. */
export function tuneForWorkers(): void {
  // V8 would shrink their young heaps, and fault the memory in again, over and over.
  setFlagsFromString('--min-semi-space-size=16');
  // With no core to spare for the compiler, inlining costs more time than it saves.
  setFlagsFromString('--no-turbo-inlining');
}
