"""Finds the beats of an ECG and marks those that are paced or ectopic."""

import numpy as np
from readers import NAN


def beats(ecg):
    """Returns the times of the beats in ms, and whether each is ectopic and whether it is paced."""
    import wfdb
    from scipy import ndimage, signal

    record = wfdb.rdrecord(f"data/mimic-iv-ecg/{ecg.path}")
    leads = record.p_signal / [1000 if unit == "uV" else 1 for unit in record.units]
    leads = leads[:, np.ptp(leads, axis=0) > 0]
    clean = np.column_stack([ndimage.median_filter(lead, 9) for lead in leads.T])
    sharp = np.median(np.abs(leads - clean), axis=1)
    spikes = signal.find_peaks(sharp, height=0.25, distance=50)[0]
    band = signal.sosfiltfilt(signal.butter(2, [5, 25], "band", fs=record.fs, output="sos"), clean, axis=0)
    energy = ndimage.gaussian_filter1d(np.linalg.norm(band, axis=1), 12)
    peaks = signal.find_peaks(energy, distance=110)[0]
    peaks = peaks[energy[peaks] > 0.45 * np.sort(energy[peaks])[-5]]
    padded = np.pad(clean, ((100, 100), (0, 0)), "edge")

    def shape(peak):
        window = padded[peak + 60 : peak + 140]
        window = window - window.mean(axis=0)
        return window.ravel() / np.linalg.norm(window)

    shapes = np.array([shape(p) for p in peaks])
    dominant = shapes[np.median(shapes @ shapes.T, axis=1).argmax()]
    fits = np.array([[shape(p + lag) @ dominant for lag in range(-20, 21)] for p in peaks])
    paced = np.array([((p - spikes > 0) & (p - spikes < 80)).any() for p in peaks])
    ectopic = (fits.max(axis=1) < 0.8) & ~paced
    return (peaks + np.where(ectopic, 0, fits.argmax(axis=1) - 20)) * 1000 / record.fs, ectopic, paced


def rhythm_measures(ecg):
    """Returns the ventricular rate, the RMSSD and the number of ectopic beats."""
    if not ecg:
        return NAN, NAN, NAN
    times, ectopic, _ = beats(ecg)
    steps = np.diff(np.where(ectopic, NAN, times), 2)
    steps = steps[~np.isnan(steps)]
    return 60000 / np.diff(times).mean(), np.sqrt(np.mean(steps**2)) if len(steps) else NAN, ectopic.sum()
