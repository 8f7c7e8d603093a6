/*
 * Keeps the promise of one JSON object when npuctl is told to stop. Wherever it is waiting, it
 * prints a report of `cancelled` and exits; the daemon ends the work of a client that has gone.
 */
#pragma once

void interrupt_arm(void);

/* The real report is about to be printed, so a signal from now on is too late. */
void interrupt_disarm(void);
