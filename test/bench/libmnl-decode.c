/* The baseline for `decode -j`: prints the same JSON for a QP dump, the usual way, with libmnl and fprintf. */
#include <inttypes.h>
#include <libmnl/libmnl.h>
#include <stdio.h>
#include <time.h>

enum kind { SKIP, U8, U32, U64, STRING, TABLE };

struct spec {
	const char *name;
	enum kind kind;
	const char *names[11];
};

static const struct spec specs[] = {
	[1] = { "dev_index", U32 },
	[2] = { "dev_name", STRING },
	[3] = { "port_index", U32 },
	[4] = { "cap_flags", U64 },
	[6] = { "node_guid", U64 },
	[7] = { "sys_image_guid", U64 },
	[14] = { "dev_node_type", U8, { NULL, "CA" } },
	[19] = { "res_qp", TABLE },
	[21] = { "res_lqpn", U32 },
	[22] = { "res_rqpn", U32 },
	[23] = { "res_rq_psn", U32 },
	[24] = { "res_sq_psn", U32 },
	[25] = { "res_path_mig_state", U8, { "MIGRATED", "REARM", "ARMED" } },
	[26] = { "res_type", U8, { "SMI", "GSI", "RC", "UC", "UD" } },
	[27] = { "res_state", U8, { "RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR" } },
	[28] = { "res_pid", U32 },
	[29] = { "res_kern_name", STRING },
	[60] = { "res_pdn", U32 },
	[67] = { "dev_protocol", STRING },
	[84] = { "dev_dim", U8 },
	[97] = { "driver_details", U8 },
	[101] = { "name_assign_type", U8, { "UNKNOWN", "USER" } },
};

static int print_attribute(const struct nlattr *attribute, void *separator_address)
{
	const char **separator = separator_address;
	unsigned type = mnl_attr_get_type(attribute);
	if (type >= sizeof specs / sizeof *specs || specs[type].kind == SKIP)
		return MNL_CB_OK;
	const struct spec *spec = &specs[type];
	static const enum mnl_attr_data_type checks[] = {
		[U8] = MNL_TYPE_U8, [U32] = MNL_TYPE_U32, [U64] = MNL_TYPE_U64,
		[STRING] = MNL_TYPE_NUL_STRING, [TABLE] = MNL_TYPE_NESTED,
	};
	if (mnl_attr_validate(attribute, checks[spec->kind]) < 0)
		return MNL_CB_ERROR;

	if (spec->kind == U8) {
		unsigned value = mnl_attr_get_u8(attribute);
		if (value < 11 && spec->names[value])
			fprintf(stdout, "%s\"%s\":\"%s\"", *separator, spec->name, spec->names[value]);
		else
			fprintf(stdout, "%s\"%s\":%u", *separator, spec->name, value);
	} else if (spec->kind == U32) {
		fprintf(stdout, "%s\"%s\":%" PRIu32, *separator, spec->name, mnl_attr_get_u32(attribute));
	} else if (spec->kind == U64) {
		fprintf(stdout, "%s\"%s\":%" PRIu64, *separator, spec->name, mnl_attr_get_u64(attribute));
	} else if (spec->kind == STRING) {
		fprintf(stdout, "%s\"%s\":\"%s\"", *separator, spec->name, mnl_attr_get_str(attribute));
	} else {
		const struct nlattr *row;
		const char *opening = "{";
		fprintf(stdout, "%s\"%s\":[", *separator, spec->name);
		mnl_attr_for_each_nested(row, attribute) {
			const char *inner = "";
			fputs(opening, stdout);
			mnl_attr_parse_nested(row, print_attribute, &inner);
			fputc('}', stdout);
			opening = ",{";
		}
		fputc(']', stdout);
	}
	*separator = ",";
	return MNL_CB_OK;
}

static void print_message(const struct nlmsghdr *message, unsigned long frame, const char *time, unsigned microseconds)
{
	int is_done = message->nlmsg_type == NLMSG_DONE;
	const char *separator = "";
	fprintf(stdout,
		"{\"frame\":%lu,\"time\":\"%s.%06uZ\",\"protocol\":\"nldev\",\"command\":\"%s\",\"direction\":\"%s\","
		"\"seq\":%u,\"flags\":%u,\"port_id\":%u,%s\"attributes\":{",
		frame, time, microseconds, is_done ? "DONE" : (message->nlmsg_type & 0x3ff) == 1 ? "GET" : "RES_QP_GET",
		message->nlmsg_flags & NLM_F_REQUEST ? "request" : "reply", message->nlmsg_seq, message->nlmsg_flags,
		message->nlmsg_pid, is_done ? "\"errno\":0," : "");
	if (!is_done)
		mnl_attr_parse(message, 0, print_attribute, &separator);
	fputs("}}\n", stdout);
}

int main(int argc, char **argv)
{
	static _Alignas(8) char packet[1 << 20], output[1 << 18];
	struct { uint32_t seconds, microseconds, size, original_size; } record;
	FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
	if (!file || fread(packet, 24, 1, file) != 1)
		return 1;
	setvbuf(stdout, output, _IOFBF, sizeof output);

	for (unsigned long frame = 1; fread(&record, sizeof record, 1, file) == 1; frame++) {
		if (record.size < 16 || record.size > sizeof packet || fread(packet, record.size, 1, file) != 1)
			return 1;
		char time[32];
		strftime(time, sizeof time, "%Y-%m-%dT%H:%M:%S", gmtime(&(time_t){ record.seconds }));
		int left = record.size - 16;
		for (struct nlmsghdr *message = (void *)(packet + 16); mnl_nlmsg_ok(message, left);
		     message = mnl_nlmsg_next(message, &left))
			print_message(message, frame, time, record.microseconds);
	}
	return 0;
}
