import type { Store } from "./index.cjs";

/** A client or cluster client of ioredis or node-redis. Typed by shape, so that neither package is required. */
export type RedisClient = { evalsha(...args: never[]): unknown } | { evalSha(...args: never[]): unknown };

/**
 * Shares what is known of limits through Redis or Valkey, between Node and PHP processes on any machine.
 *
 * @param client Stays yours to connect and close. Its key prefix applies.
 */
export function redisStore(client: RedisClient): Store;
