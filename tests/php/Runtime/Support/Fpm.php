<?php

declare(strict_types=1);

namespace Holdoff\Tests\Runtime\Support;

/** The real php-fpm, with Debian's php.ini and Debian's pool. Under root its workers are www-data. */
final class Fpm
{
    /** The one line that docs/php.md asks for. */
    public const ALLOW_FFI = 'php_admin_value[ffi.enable] = true';

    private const VERSION = PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION;

    /** @var resource */
    private $master;
    private readonly string $socket;
    private readonly string $logFile;

    /** @param list<string> $poolLines */
    public function __construct(Site $site, array $poolLines = [self::ALLOW_FFI], int $workers = 1, array $flags = [])
    {
        $this->socket = "$site->root/fpm.sock";
        $this->logFile = "$site->root/fpm.log";
        $configuration = "$site->root/fpm.conf";
        file_put_contents($configuration, implode("\n", [
            '[global]',
            "error_log = $this->logFile",
            '[www]',
            // Only root may give the socket away.
            ...preg_grep('/^\s*(;|\[|listen|pm)/', $this->stockPool(), PREG_GREP_INVERT),
            "listen = $this->socket",
            'pm = static',
            "pm.max_children = $workers",
            "env[TMPDIR] = $site->temporary",
            'catch_workers_output = yes',
            ...$poolLines,
        ]));
        $command = ['/usr/sbin/php-fpm' . self::VERSION, '--nodaemonize', '--fpm-config', $configuration, ...$flags];
        $log = ['file', $this->logFile, 'a'];
        $this->master = proc_open($command, [1 => $log, 2 => $log], $pipes);
        $this->awaitStart(1);
    }

    public function connect(): FastCgi
    {
        return new FastCgi($this->socket);
    }

    /** Runs a script in one web request, and returns what it reported. */
    public function get(string $script, array $query = []): mixed
    {
        return $this->connect()->send($script, $query)->receive();
    }

    /** What a deploy does: the master starts itself anew under the same process id. */
    public function reload(): void
    {
        proc_terminate($this->master, SIGUSR2);
        $this->awaitStart(2);
    }

    /** Stops the pool gracefully, and returns all that it logged. */
    public function stop(): string
    {
        if (is_resource($this->master)) {
            proc_terminate($this->master, SIGQUIT);
            proc_close($this->master);
        }
        return $this->log();
    }

    private function stockPool(): array
    {
        return file('/etc/php/' . self::VERSION . '/fpm/pool.d/www.conf', FILE_IGNORE_NEW_LINES);
    }

    private function log(): string
    {
        return file_get_contents($this->logFile);
    }

    private function awaitStart(int $times): void
    {
        $deadline = time() + 60;
        while (substr_count($this->log(), 'ready to handle connections') < $times) {
            if (time() > $deadline || !proc_get_status($this->master)['running']) {
                throw new \RuntimeException('php-fpm did not start: ' . $this->stop());
            }
            usleep(5_000);
        }
    }
}
