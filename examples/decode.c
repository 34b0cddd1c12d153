/*
 * Prints a pcap or pcapng from standard input as NDJSON, with rdmamon.wasm and no JavaScript.
 * docs/abi.md says how to build it.
 */
#include <inttypes.h>
#include <stdio.h>

#include "rdmamon.h"

enum { FORMAT_JSON = 0 };
enum { NEEDS_INPUT = 0, OUTPUT_FULL = 1, FINISHED = 2 };

static w2c_rdmamon core;

/* Memory can move when it grows, so look its base up after every call. */
static uint8_t *at(uint32_t address)
{
	return w2c_rdmamon_memory(&core)->data + address;
}

static int32_t feed(uint32_t size)
{
	int32_t status = w2c_rdmamon_feed(&core, size);
	fwrite(at(w2c_rdmamon_output_address(&core)), 1, w2c_rdmamon_output_length(&core), stdout);
	return status;
}

int main(void)
{
	wasm_rt_init();
	wasm2c_rdmamon_instantiate(&core);
	w2c_rdmamon_reset(&core, FORMAT_JSON, 0);

	int32_t status = NEEDS_INPUT;
	while (status == NEEDS_INPUT) {
		size_t size = fread(at(w2c_rdmamon_input_address(&core)), 1, w2c_rdmamon_input_capacity(&core), stdin);
		status = size > 0 ? feed(size) : (int32_t)w2c_rdmamon_finish(&core);
		while (status == OUTPUT_FULL)
			status = feed(0);
	}
	if (status == FINISHED)
		return 0;
	fprintf(stderr, "status %" PRId32 " at frame %" PRIu64 ", byte offset %" PRIu64 "\n", status,
		w2c_rdmamon_packets_read(&core) + 1, w2c_rdmamon_bytes_read(&core));
	return 1;
}
