/* A chip's description, for clients that size their work by it. */
#include "server/requests.h"

Wire__Chip chip_from_soc(const struct soc *soc)
{
    Wire__Chip chip = WIRE__CHIP__INIT;

    chip.name = (char *)soc->name;
    chip.ub_bytes = soc->ub_bytes;
    chip.l1_bytes = soc->l1_bytes;
    chip.l0c_bytes = soc->l0c_bytes;
    chip.cube_cores = soc->cube_cores;
    chip.vector_cores = soc->vector_cores;
    return chip;
}

void handle_chip(struct client *client, const Wire__ChipQuery *query)
{
    const char *name = query->soc[0] ? query->soc : DEFAULT_SOC;
    Wire__Reply reply = WIRE__REPLY__INIT;
    const struct soc *soc;
    struct error error;

    if (soc_find(&client->server->socs, name, &soc, &error) != STATUS_OK) {
        client_fail(client, &error);
        return;
    }
    Wire__Chip chip = chip_from_soc(soc);
    reply.chip = &chip;
    client_reply(client, &reply);
}
