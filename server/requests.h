/* A handler for each kind of request. Each ends, at once or later, in one reply to the client. */
#pragma once

#include "server/client.h"

void handle_chip(struct client *client, const Wire__ChipQuery *query);
void handle_compile(struct client *client, Wire__Compile *request);
void handle_launch(struct client *client, Wire__Launch *request);
void handle_stats(struct client *client);

/* Borrows the chip's name. */
Wire__Chip chip_from_soc(const struct soc *soc);
