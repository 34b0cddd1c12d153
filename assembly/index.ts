export * from "./decoder";
export * from "./counters/arithmetic";
export * from "./mad/abi";
export * from "./layout/abi";
export * from "./packet/abi";
