export * from "./types/testing.cjs";
