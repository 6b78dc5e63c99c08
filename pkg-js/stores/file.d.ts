export * from "../types/file.cjs";
