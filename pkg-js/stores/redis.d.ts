export * from "../types/redis.cjs";
