export * from "./decoder";
export * from "./counters/arithmetic";
