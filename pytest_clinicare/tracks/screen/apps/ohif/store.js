// Stores each labeled measurement on the server, draws it again when its study is opened, and reports what is shown.
{
  const sent = new Map();
  const shown = new Set();
  let subscriptions = [];
  let timer = null;

  // The request is synchronous, so that changes arrive in order and before the next screenshot.
  const post = changes => {
    const request = new XMLHttpRequest();
    request.open("POST", "/measurements", false);
    request.send(JSON.stringify(changes));
    if (request.status !== 200) throw new Error("The measurements could not be stored.");
    return JSON.parse(request.responseText);
  };

  const imageOf = imageId => imageId?.match(/instances\/([\d.]+)/)?.[1];

  const describe = ({ metadata, data }) =>
    JSON.stringify({
      image: imageOf(metadata.referencedImageId),
      tool: metadata.toolName,
      label: data.label.trim(),
      points: data.handles.points.map(point => [point[0], point[1]]),
    });

  const inViewports = () =>
    [...services.viewportGridService.getState().viewports.values()].map(({ viewportId, displaySetInstanceUIDs }) => {
      const key = displaySetInstanceUIDs?.[0];
      const displaySet = key && services.displaySetService.getDisplaySetByUID(key);
      if (displaySet?.Modality === "SR") return displaySet.SOPInstanceUID;
      return imageOf(services.cornerstoneViewportService.getCornerstoneViewport(viewportId)?.csImage?.imageId);
    });

  const report = () => {
    clearTimeout(timer);
    timer = null;
    const labeled = cornerstoneTools.annotation.state
      .getAllAnnotations()
      .filter(each => each.data.label?.trim() && services.measurementService.getMeasurement(each.annotationUID));
    const now = new Map(labeled.map(each => [each.annotationUID, describe(each)]));
    const stored = [...now].filter(([uid, text]) => sent.get(uid) !== text);
    const removed = [...sent.keys()].filter(uid => !now.has(uid));
    const fresh = inViewports().filter(image => image && !shown.has(image));
    if (!stored.length && !removed.length && !fresh.length) return;
    post({ stored: Object.fromEntries(stored.map(([uid, text]) => [uid, JSON.parse(text)])), removed, shown: fresh });
    stored.forEach(([uid, text]) => sent.set(uid, text));
    removed.forEach(uid => sent.delete(uid));
    fresh.forEach(image => shown.add(image));
  };

  const reportSoon = () => {
    if (subscriptions.length) timer ??= setTimeout(report, 30);
  };

  const restore = ({ displaySetsAdded }) => {
    for (const { uid, series, image, frame, tool, label, points, length, locked } of post({})) {
      const displaySet = displaySetsAdded.find(each => each.SeriesInstanceUID === series);
      if (!displaySet || sent.has(uid)) continue;
      const imageId = displaySet.instances.find(each => each.SOPInstanceUID === image).imageId;
      const corners = ["topLeft", "topRight", "bottomLeft", "bottomRight"].map(name => [name, [0, 0, 0]]);
      const textBox = { hasMoved: false, worldPosition: [0, 0, 0], worldBoundingBox: Object.fromEntries(corners) };
      const annotation = {
        annotationUID: uid,
        invalidated: true,
        isLocked: Boolean(locked),
        isVisible: true,
        metadata: {
          toolName: tool,
          FrameOfReferenceUID: frame,
          referencedImageId: imageId,
          viewPlaneNormal: [0, 0, -1],
          viewUp: [0, -1, 0],
        },
        data: {
          label,
          handles: { points, activeHandleIndex: null, arrowFirst: true, textBox },
          cachedStats: tool === "Length" ? { [`imageId:${imageId}`]: { length, unit: "mm" } } : {},
        },
      };
      cornerstoneTools.annotation.locking.setAnnotationLocked(uid, annotation.isLocked);
      cornerstoneTools.annotation.state.addAnnotation(annotation, frame);
      // The panel lists an annotation only once it is complete.
      const completed = cornerstoneTools.Enums.Events.ANNOTATION_COMPLETED;
      cornerstone.triggerEvent(cornerstone.eventTarget, completed, { annotation });
      sent.set(uid, describe(annotation));
    }
  };

  document.addEventListener("CORNERSTONE_IMAGE_RENDERED", reportSoon, true);

  window.measurementStore = {
    open() {
      const { measurementService, displaySetService, viewportGridService } = services;
      // Leaving a study clears the page's measurements, and Undo must not bring them into the next study.
      const history = cornerstone.utilities.HistoryMemo.DefaultHistoryMemo;
      history.size = history.size;
      subscriptions = [
        ...Object.values(measurementService.EVENTS).map(event => measurementService.subscribe(event, reportSoon)),
        viewportGridService.subscribe(viewportGridService.EVENTS.GRID_STATE_CHANGED, reportSoon),
        displaySetService.subscribe(displaySetService.EVENTS.DISPLAY_SETS_ADDED, restore),
      ];
    },
    close() {
      if (timer) report();
      subscriptions.splice(0).forEach(each => each.unsubscribe());
      sent.clear();
    },
  };
}
